// A convolution as a matrix product that reads the feature map in place.
//
// Channels are last, so one row of a window is one run of words, and the map's border stands in for
// padding. A tile of five or six pixels keeps its sums in registers for the whole window, and goes through
// the call's blocks of output channels while its windows are in the nearest cache.
//
// With a shallow window, finding a tile's pixels would cost as much as their products. Such a layer
// takes tiles along a row, where one address serves all five. Any other runs its tiles on through the
// ends of rows and images, so that the tiny maps at the end of a network still fill them.

import { sizeOf } from '@inferloom/core';
import type { Operation } from '../../program/kernels';
import { type Code, type Int, i32, i32x4, type Local, repeat, several, v128 } from '../assembler/code';
import type { Dot, Target } from '../emit/target';
import { BLOCK, type ConvLayer, elementBytes, GRID, pixelBytes, roundUp } from '../layers';
import { epilogue } from './epilogue';
import { HEADER_BYTES, type Packing, SPAN_OFFSET } from './filters';
import { assembleKernel, type Context, type KernelCode } from './kernel';
import { type Tile, tileOf } from './product';
import { fromGrid } from './storage';
import { type Pixel, tilesAlongRows, tilesThroughRows, type Walk } from './tiles';

const SHALLOW_BYTES = 5000;
/** A run of up to this many steps has no loop. */
const SHORT_RUN = 21;

/** Two steps at once keep twice the weights in registers, and a product that is not fused takes one more too. */
export function tilePixelsOf(
  { input, output, filters }: ConvLayer,
  { blockBytes }: Packing,
  target: Target,
  dot: Dot,
): number {
  if (input.integers) return filters.sumsFitShorts && dot.accumulateTwo ? 4 : 5;
  // A sixth pixel pays for a deep window, unless a small map would leave more of its last tile empty.
  const pixels = sizeOf(output.size);
  const fills = !output.isFixed || roundUp(pixels, 6) < 1.04 * roundUp(pixels, 5);
  return target.isFused && blockBytes > SHALLOW_BYTES && fills ? 6 : 5;
}

function goesAlongRows({ output }: ConvLayer, { blockBytes }: Packing, pixels: number): boolean {
  const [, width] = output.size;
  return blockBytes <= SHALLOW_BYTES && width >= (width % pixels === 0 ? 4 : 10) * pixels;
}

/** The locals of one tile. `weights` is the address of the block that starts at `channel`. */
export interface Summing extends Record<'weights' | 'channel', Local> {
  tile: Tile;
  pixels: Pixel[];
}

/** A way to make a tile's sums. clipped.ts and offsets.ts have others than the plain one. */
export interface Method {
  walk: Walk;
  /** The code that runs once for a tile, and that for each block, which leaves `weights` at the next. */
  sums(context: Context, summing: Summing): { once: Code; each: Code };
  /** The blocks of weights that it adds to the layer's, and what it needs of its thread's own memory. */
  extraBlocks?: number;
  scratchBytes?: number;
}

export function plainMethod(layer: ConvLayer, packing: Packing, count: number): Method {
  const grid = layer.input.integers?.grid;
  return {
    walk: goesAlongRows(layer, packing, count) ? tilesAlongRows : tilesThroughRows,
    sums(context, summing) {
      const header = (lane: number): Code => v128.load(summing.weights, lane * 4);
      const start = (lane: number): Code =>
        grid ? i32x4.mul(header(lane), fromGrid(context, grid, GRID.zero)) : header(lane);
      return { once: [], each: [summing.tile.start(start), addWindow(layer, packing, context, summing)] };
    },
  };
}

/** A tile has `count` pixels. `dot` is for a layer whose input is integers. */
export function convKernel(
  layer: ConvLayer,
  packing: Packing,
  { walk, sums, extraBlocks = 0 }: Method,
  count: number,
  target: Target,
  dot: Dot,
): KernelCode {
  const { integers } = layer.input;
  const grid = integers?.grid;
  const toReal: Operation[] = integers
    ? [{ kind: 'affine', scale: layer.scale.map((each) => each * integers.scale), shift: layer.bias }]
    : [];

  const write = (context: Context): Code => {
    const { int, data, firstBlock, lastBlock } = context;
    const finish = epilogue(context, { ...layer, epilogue: [...toReal, ...layer.epilogue] });
    const [channel, weights] = several(2, int);
    return walk(context, layer, count, (pixels) => {
      const tile = tileOf(context, pixels.length, integers && dot, layer.filters.sumsFitShorts);
      const { once, each } = sums(context, { tile, pixels, weights, channel });
      return [
        once,
        weights.set(i32.add(data, i32.mul(firstBlock, packing.blockBytes))),
        repeat(channel, i32.mul(firstBlock, BLOCK), i32.mul(lastBlock, BLOCK), BLOCK, [
          each,
          tile.each((sum, pixel, lane) => [
            integers ? sum.set(v128.fromInts(sum)) : [],
            grid ? sum.set(v128.mul(sum, fromGrid(context, grid, GRID.scale))) : [],
            finish(sum, { ...(pixels[pixel] as Pixel), channel, lane }),
          ]),
        ]),
      ];
    });
  };
  return assembleKernel(target, write, (packing.starts.length + extraBlocks) * packing.blockBytes);
}

/** Adds the whole window to the sums, and leaves `weights` at the next block. */
function addWindow(layer: ConvLayer, { span }: Packing, context: Context, { tile, weights, pixels }: Summing): Code {
  const { size, stride, dilation } = layer.window;
  const bytes = pixelBytes(layer.input);
  const isOneRun = span === layer.input.lanes && dilation[1] === 1;
  const run = ((isOneRun ? size[1] : 1) * span * elementBytes(layer.input)) / 4;
  const unrolled =
    run <= SHORT_RUN && pixels.length > 1
      ? run
      : ([8, 4, 3, 2].find((steps) => run % steps === 0 && steps * steps <= 2 * run) ?? 1);

  /** The body at `count` offsets into the window, `step` bytes apart. */
  const loop = (count: number, step: Int, start: Int, body: (offset: Int) => Code): Code => {
    if (count === 1) return body(start);
    const offset = context.int();
    return repeat(offset, start, i32.add(start, i32.mul(step, count)), step, body(offset));
  };
  const spanStart = context.int();
  const wordsAt = (offset: Int) => (index: number) => {
    const { from, pixel } = pixels[index] as Pixel;
    return [i32.add(from, offset), pixel * stride[1] * bytes] as [Int, number];
  };
  return [
    layer.groups > 1 ? spanStart.set(i32.load(weights, SPAN_OFFSET)) : [],
    weights.increase(HEADER_BYTES),
    loop(size[0], i32.mul(context.input.row, dilation[0]), layer.groups > 1 ? spanStart : 0, (row) =>
      loop(isOneRun ? 1 : size[1], dilation[1] * bytes, row, (tap) =>
        loop(run / unrolled, unrolled * 4, tap, (offset) => tile.steps(unrolled, weights, wordsAt(offset))),
      ),
    ),
  ];
}
