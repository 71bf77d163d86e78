// A 3×3 convolution by Winograd's minimal filtering.
//
// A tile of 4×4 outputs comes from 6×6 inputs. Once inputs and filters are transformed, each of those
// 36 positions is a matrix product over the channels alone: 36 multiplications in place of 144. A tile
// of 2×2 takes 16 in place of 36, and suits small maps, since its weights grow less.
//
// A task takes up to 24 tiles through three kernels, by way of its thread's scratch memory, which is
// laid out as [position][tile][channel]. The weights are [position][block][input channel][8].
//
// A dilated layer is several plain ones whose pixels interleave, so its tiles have the same gaps as its window.
//
// A careful plan has a tile for each pixel, which reads that pixel's window and zeros for the rest.
import { type Code, type Int, i32, type Local, repeat, several, times, v128, when } from '../assembler/code';
import type { Placed } from '../call';
import type { Target } from '../emit/target';
import { BLOCK, type ConvLayer, MOST_TOGETHER, pixelBytes, positionsOf, STAGGER, scratchStep } from '../layers';
import { epilogue } from './epilogue';
import { HEADER_BYTES, type Packing } from './filters';
import { assembleKernel, type Context, type KernelCode, rowAddress } from './kernel';
import { tileOf } from './product';
import { transformer } from './winograd-transforms';

/** The bytes from one position to the next in the weights. */
const weightStep = ({ input, output }: ConvLayer): number => input.lanes * output.lanes * 4 + STAGGER;

export const winogradBytes = (layer: ConvLayer): number => positionsOf(layer) * weightStep(layer);

export const filtersKernel = (layer: ConvLayer, packing: Packing, target: Target): KernelCode =>
  assembleKernel(target, (context) => transformFilters(layer, packing, context));
export const inputKernel = (layer: ConvLayer, target: Target): KernelCode =>
  assembleKernel(target, (context) => transformInput(layer, context));
export const multiplyKernel = (layer: ConvLayer, target: Target): KernelCode =>
  assembleKernel(target, (context) => multiply(layer, context), winogradBytes(layer));
export const outputKernel = (layer: ConvLayer, target: Target): KernelCode =>
  assembleKernel(target, (context) => transformOutput(layer, context));

/** Runs once, at load: from filters that are packed for a plain convolution. */
function transformFilters(layer: ConvLayer, { span, blockBytes, starts }: Packing, context: Context): Code {
  const { int, input, output } = context;
  const [block, start, from, to] = several(4, int);
  const tapBytes = span * BLOCK * 4;
  return repeat(block, 0, starts.length, 1, [
    to.set(i32.add(output.at, i32.mul(block, layer.input.lanes * BLOCK * 4))),
    start.set(i32.add(input.at, i32.mul(block, blockBytes), HEADER_BYTES)),
    repeat(from, start, i32.add(start, tapBytes), 16, [
      transformer(
        context,
        layer,
        'filters',
      )(
        (y, x) => v128.load(from, (y * 3 + x) * tapBytes),
        (value, y, x, side) => v128.store(to, (y * side + x) * weightStep(layer), value),
      ),
      to.increase(16),
    ]),
  ]);
}

/**
 * Runs the body for each tile of the call. The scratch operand's height and width count an image's tiles,
 * and its `row` is the pixels from one to the next.
 */
function forTiles(
  context: Context,
  { window: { dilation } }: ConvLayer,
  scratch: Placed<Local>,
  lanes: number,
  body: (image: Local, top: Local, left: Local) => Code,
): Code {
  const [tile, row, image, top, left] = several(5, context.int);
  const startOf = (index: Int, gap: number): Code =>
    i32.add(i32.mul(i32.div(index, gap), i32.mul(scratch.row, gap)), i32.rem(index, gap));
  return repeat(tile, context.first, context.last, 1, [
    row.set(i32.div(tile, scratch.width)),
    image.set(i32.div(row, scratch.height)),
    top.set(startOf(i32.rem(row, scratch.height), dilation[0])),
    left.set(startOf(i32.rem(tile, scratch.width), dilation[1])),
    body(image, top, left),
    scratch.at.increase(lanes * 4),
  ]);
}

/** Transforms tiles of the input. What lies outside the map is read from its border. */
function transformInput(layer: ConvLayer, context: Context): Code {
  const { int, perChannel, input, output } = context;
  const { channels, lanes } = layer.input;
  const { pads, dilation } = layer.window;
  const side = (layer.winograd ?? 2) + 2;
  const [rows, columns, channel] = [times(side, int), times(side, int), int()];
  const inside = (start: Int, index: number, axis: 0 | 1, length: Int): Code[] => {
    const position = i32.max(i32.min(i32.add(start, index * dilation[axis] - pads[axis]), length), -1);
    return index < 3 ? position : i32.choose(i32.less(1, output.row), position, -1);
  };
  // A spare lane may hold NaN, which its zero weights would not hide.
  const mask = new Float32Array(new Int32Array(lanes).fill(-1, 0, channels).buffer);
  const masked = (value: Code): Code =>
    channels < lanes ? v128.and(value, perChannel(mask, i32.div(channel, 4), 0)) : value;
  return forTiles(context, layer, output, lanes, (image, y, x) => [
    rows.map((row, index) => row.set(rowAddress(input, image, inside(y, index, 0, input.height)))),
    columns.map((column, index) => column.set(i32.mul(inside(x, index, 1, input.width), lanes * 4))),
    repeat(channel, 0, lanes * 4, 16, [
      transformer(
        context,
        layer,
        'input',
      )(
        (y, x) => masked(v128.load(i32.add(columns[x] as Local, channel, rows[y] as Local))),
        (value, y, x) => v128.store(i32.add(output.at, channel), (y * side + x) * scratchStep(lanes), value),
      ),
    ]),
  ]);
}

/** At each position, a block's weights stay in the nearest cache while all the tiles pass, four to six at a time. */
function multiply(layer: ConvLayer, context: Context): Code {
  const { int, first, last, firstBlock, lastBlock, data, input, output } = context;
  const [inputs, outputs] = [layer.input.lanes * 4, layer.output.lanes * 4];
  const [count, together, position, block, tile, weights, from, start, to] = several(9, int);
  const inGroupsOf = (size: number): Code => {
    const sums = tileOf(context, size);
    return repeat(position, 0, positionsOf(layer), 1, [
      repeat(block, firstBlock, lastBlock, 1, [
        repeat(tile, 0, count, size, [
          tile.set(i32.max(i32.min(tile, i32.sub(count, size)), 0)),
          weights.set(i32.add(data, i32.mul(position, weightStep(layer)), i32.mul(block, inputs * BLOCK))),
          start.set(i32.add(input.at, i32.mul(tile, inputs))),
          sums.start(() => v128.zero),
          repeat(
            from,
            start,
            i32.add(start, inputs),
            16,
            sums.steps(4, weights, (index) => [from, index * inputs]),
          ),
          to.set(i32.add(output.at, i32.mul(tile, outputs), i32.mul(block, BLOCK * 4))),
          sums.each((sum, index, lane) => v128.store(to, index * outputs + lane * 4, sum)),
        ]),
      ]),
      input.at.increase(scratchStep(layer.input.lanes)),
      output.at.increase(scratchStep(layer.output.lanes)),
    ]);
  };
  const divideUp = (a: Int, b: Int): Code[] => i32.div(i32.add(a, b, -1), b);
  return [
    count.set(i32.sub(last, first)),
    together.set(divideUp(count, divideUp(count, MOST_TOGETHER))),
    when(i32.less(together, 5), inGroupsOf(4), when(i32.less(together, 6), inGroupsOf(5), inGroupsOf(6))),
  ];
}

/** Transforms the products back. A pixel outside the map is written over the last one inside, and before it. */
function transformOutput(layer: ConvLayer, context: Context): Code {
  const { int, perChannel, firstBlock, lastBlock, input, other, output } = context;
  const { lanes } = layer.output;
  const side = layer.winograd ?? 2;
  const finish = epilogue(context, layer);
  const [rows, otherRows, columns] = several(3, () => times(side, int));
  const [channel, from] = several(2, int);
  const [down, across] = layer.window.dilation;
  const inside = (start: Int, index: number, gap: number, length: Int): Code[] => {
    const steps = i32.min(i32.min(index, i32.sub(input.row, 1)), i32.div(i32.sub(i32.add(length, -1), start), gap));
    return i32.add(start, i32.mul(steps, gap));
  };
  const product = (y: number, x: number): Code => {
    const value = v128.load(from, (y * (side + 2) + x) * scratchStep(lanes));
    // This one position counts once in every output.
    return y === 1 && x === 1 ? v128.add(value, perChannel(layer.bias, channel, 0)) : value;
  };
  const write = (value: Local, y: number, x: number): Code => {
    const pixel = (row: Local[], bytes: number) => i32.add(row[y] as Local, i32.mul(columns[x] as Local, bytes));
    const second = layer.other ? pixel(otherRows, pixelBytes(layer.other)) : 0;
    return finish(value, { to: pixel(rows, pixelBytes(layer.output)), other: second, channel });
  };
  return forTiles(context, layer, input, lanes, (image, y, x) => [
    rows.map((row, index) => row.set(rowAddress(output, image, inside(y, index, down, output.height)))),
    otherRows.map((row, index) => row.set(rowAddress(other, image, inside(y, index, down, output.height)))),
    columns.map((column, index) => column.set(inside(x, index, across, output.width))),
    repeat(channel, i32.mul(firstBlock, BLOCK), i32.mul(lastBlock, BLOCK), 4, [
      from.set(i32.add(input.at, i32.mul(channel, 4))),
      transformer(context, layer, 'output')(product, write),
    ]),
  ]);
}
