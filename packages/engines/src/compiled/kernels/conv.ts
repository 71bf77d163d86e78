// A convolution as a matrix product that reads the feature map in place.
//
// Channels are last, so one row of a window is one run of floats, and the map's border stands in for
// padding. A tile is a few output pixels by a block of eight channels. Its sums stay in registers for
// the whole window: each step loads two vectors of weights and one splat a pixel. Tiles run on through
// the ends of rows and images, so the tiny maps at the end of a network still fill them.
import { BLOCK, type ConvLayer } from '../network';
import { type Code, i32, type Local, type MultiplyAdd, repeat, times, v128, when } from '../wasm/code';
import { activate, slopesOf } from './activation';
import { assembleKernel, type Context, type Kernel, pixelBytes, rowAddress } from './kernel';

/** Ten sums, two weights and a splat leave x86's sixteen registers just enough for the compiler. */
const TILE_PIXELS = 5;
const MOST_UNROLLED = 4;
const HALVES = [0, 1] as const;
const VECTOR_BYTES = 16;
const STEP_BYTES = BLOCK * 4;

export function convKernel(layer: ConvLayer, multiplyAdd: MultiplyAdd): Kernel {
  const [height, width] = layer.window.size;
  const depth = height * width * layer.input.lanes;
  const blocks = layer.output.lanes / BLOCK;
  // A block's data: its bias, its weights in the order that they are read, then its slopes.
  const blockLength = (depth + 2) * BLOCK;
  return {
    code: assembleKernel(multiplyAdd, (context) => writeConv(layer, context, blockLength * 4)),
    data: { length: blocks * blockLength, write: (target) => pack(layer, target, blockLength) },
    cost: depth * layer.output.lanes,
    tiling: { pixels: TILE_PIXELS, blocks, blockBytes: blockLength * 4 },
  };
}

function pack(
  { input, output, window, filters, bias, activation }: ConvLayer,
  target: Float32Array,
  blockLength: number,
): void {
  const area = window.size[0] * window.size[1];
  const [channels, tapStep] = [input.channels, input.lanes * BLOCK];
  for (let out = 0, from = 0; out < output.channels; out++) {
    const start = Math.floor(out / BLOCK) * blockLength + (out % BLOCK);
    target[start] = bias[out] as number;
    target[start + blockLength - BLOCK] = slopesOf(activation)?.[out] ?? 0;
    for (let channel = 0; channel < channels; channel++) {
      for (let tap = 0, to = start + (channel + 1) * BLOCK; tap < area; tap++, to += tapStep)
        target[to] = filters[from++] as number;
    }
  }
}

/** The addresses of one output pixel, of its window, and of what is added to it. */
interface Pixel {
  from: Local;
  added: Local;
  to: Local;
}

function writeConv(layer: ConvLayer, context: Context, blockBytes: number): Code {
  const { int, vector, first, last, firstBlock, lastBlock, data } = context;
  const [tile, channel, weights] = [int(), int(), int()];
  const pixels = times(TILE_PIXELS, (): Pixel => ({ from: int(), added: int(), to: int() }));
  const sums = pixels.map(() => HALVES.map(vector)) as [Local, Local][];
  const cursor = walkPixels(layer, context);

  const finish = ({ added, to }: Pixel, sum: Local, half: number): Code => [
    layer.other ? sum.set(v128.add(sum, v128.load(i32.add(added, channel), half * VECTOR_BYTES))) : [],
    v128.store(
      i32.add(to, channel),
      half * VECTOR_BYTES,
      activate(context, layer.activation, sum, v128.load(weights, half * VECTOR_BYTES)),
    ),
  ];
  const computeBlock = [
    HALVES.map((half) =>
      sums.map((sum, index) =>
        sum[half].set(index === 0 ? v128.load(weights, half * VECTOR_BYTES) : (sums[0]?.[half] as Local)),
      ),
    ),
    weights.increase(STEP_BYTES),
    accumulate(layer, context, weights, pixels, sums),
    pixels.map((pixel, index) => sums[index]?.map((sum, half) => finish(pixel, sum, half)) ?? []),
    weights.increase(STEP_BYTES),
  ];
  return [
    cursor.start,
    repeat(tile, first, last, TILE_PIXELS, [
      // Past the task's end a tile repeats its last pixel, which writes the same values twice.
      pixels.map((pixel, index) => [
        cursor.copyTo(pixel),
        when(i32.less(i32.add(tile, index + 1), last), cursor.advance),
      ]),
      weights.set(i32.add(data, i32.mul(firstBlock, blockBytes))),
      repeat(channel, i32.mul(firstBlock, STEP_BYTES), i32.mul(lastBlock, STEP_BYTES), STEP_BYTES, computeBlock),
    ]),
  ];
}

/** Adds the whole window to the sums, and leaves `weights` just past it. */
function accumulate(layer: ConvLayer, context: Context, weights: Local, pixels: Pixel[], sums: [Local, Local][]): Code {
  const { int, vector, multiplyAdd, input } = context;
  const [height, width] = layer.window.size;
  const run = width * layer.input.lanes;
  const unrolled = times(MOST_UNROLLED, (less) => MOST_UNROLLED - less).find((steps) => run % steps === 0) as number;
  const [rowStart, offset, splat] = [int(), int(), vector()];
  const loaded = HALVES.map(vector) as [Local, Local];

  const step = (index: number): Code => [
    HALVES.map((half) => loaded[half].set(v128.load(weights, index * STEP_BYTES + half * VECTOR_BYTES))),
    pixels.map(({ from }, pixel) => [
      splat.set(v128.loadSplat(i32.add(from, offset), index * 4)),
      sums[pixel]?.map((sum, half) => sum.set(multiplyAdd(splat, loaded[half] as Local, sum))) ?? [],
    ]),
  ];
  const row = (start: Local | number): Code =>
    repeat(offset, start, i32.add(start, run * 4), unrolled * 4, [
      times(unrolled, step),
      weights.increase(unrolled * STEP_BYTES),
    ]);
  return height === 1 ? row(0) : repeat(rowStart, 0, i32.mul(input.row, height), input.row, row(rowStart));
}

/** Steps through the output pixels. It divides only at the start and at the end of a row. */
function walkPixels(layer: ConvLayer, context: Context): { start: Code; advance: Code; copyTo(pixel: Pixel): Code } {
  const { int, first, input, other, output } = context;
  const { stride, pads } = layer.window;
  const [row, x, image, y] = [int(), int(), int(), int()];
  const here: Pixel = { from: int(), added: int(), to: int() };
  const [fromStep, toStep] = [stride[1] * pixelBytes(layer.input), pixelBytes(layer.output)];
  const locate = [
    image.set(i32.div(row, output.height)),
    y.set(i32.rem(row, output.height)),
    here.from.set(
      i32.add(
        rowAddress(input, image, i32.sub(i32.mul(y, stride[0]), pads[0])),
        i32.mul(x, fromStep),
        -pads[1] * pixelBytes(layer.input),
      ),
    ),
    here.added.set(i32.add(rowAddress(other, image, y), i32.mul(x, toStep))),
    here.to.set(i32.add(rowAddress(output, image, y), i32.mul(x, toStep))),
  ];
  const along = [here.from.increase(fromStep), here.added.increase(toStep), here.to.increase(toStep)];
  return {
    start: [row.set(i32.div(first, output.width)), x.set(i32.rem(first, output.width)), locate],
    advance: [x.increase(1), when(i32.less(x, output.width), along, [x.set(0), row.increase(1), locate])],
    copyTo: ({ from, added, to }) => [from.set(here.from), added.set(here.added), to.set(here.to)],
  };
}
