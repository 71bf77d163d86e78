// The two ways to cut a convolution's output into tiles of pixels.
import { type Code, type Int, i32, type Local, repeat, several, times, when } from '../assembler/code';
import { type ConvLayer, pixelBytes } from '../layers';
import { type Context, forRows, rowAddress } from './kernel';

/** The addresses of an output pixel, of its window and of its second operand, less `pixel` pixels. */
export interface Pixel {
  from: Local;
  other: Local;
  to: Local;
  pixel: number;
}

export type Walk = (context: Context, layer: ConvLayer, count: number, compute: (pixels: Pixel[]) => Code) => Code;

const ADDRESSES = ['from', 'other', 'to'] as const;

export function newPixel({ int }: Context): Pixel {
  return { from: int(), other: int(), to: int(), pixel: 0 };
}

function copyAlong({ input, other, output, window }: ConvLayer, target: Pixel, source: Pixel, pixels: Int): Code {
  const steps = {
    from: window.stride[1] * pixelBytes(input),
    other: other && pixelBytes(other),
    to: pixelBytes(output),
  };
  return ADDRESSES.map((key) => (steps[key] ? target[key].set(i32.add(source[key], i32.mul(pixels, steps[key]))) : []));
}

function startRow({ input, other, output }: Context, layer: ConvLayer, target: Pixel, image: Int, y: Int): Code {
  const { stride, pads } = layer.window;
  const top = i32.sub(i32.mul(y, stride[0]), pads[0]);
  return [
    target.from.set(i32.sub(rowAddress(input, image, top), pads[1] * pixelBytes(layer.input))),
    target.other.set(rowAddress(other, image, y)),
    target.to.set(rowAddress(output, image, y)),
  ];
}

/**
 * For a share of rows. The last tile of a row moves back to overlap the one before, and a row that is
 * narrower than a tile goes pixel by pixel.
 */
export const tilesAlongRows: Walk = (context, layer, count, compute) => {
  const { width } = context.output;
  const [row, here, x] = [newPixel(context), newPixel(context), context.int()];
  const inTilesOf = (pixels: number): Code =>
    repeat(x, 0, width, pixels, [
      x.set(i32.min(x, i32.sub(width, pixels))),
      copyAlong(layer, here, row, x),
      compute(times(pixels, (pixel) => ({ ...here, pixel }))),
    ]);
  const isWide = layer.output.isFixed && layer.output.size[1] >= count;
  return forRows(context, (image, y) => [
    startRow(context, layer, row, image, y),
    isWide ? inTilesOf(count) : when(i32.less(width, count), inTilesOf(1), inTilesOf(count)),
  ]);
};

/** For a share of pixels. Past its end a tile repeats the last pixel, which writes the same values twice. */
export const tilesThroughRows: Walk = (context, layer, count, compute) => {
  const { int, first, last, output } = context;
  const [tile, row, x, image, y] = several(5, int);
  const here = newPixel(context);
  const pixels = times(count, () => newPixel(context));
  const nextRow = [
    [x.set(0), y.increase(1)],
    when(i32.equal(y, output.height), [y.set(0), image.increase(1)]),
    startRow(context, layer, here, image, y),
  ];
  const advance = [x.increase(1), when(i32.less(x, output.width), copyAlong(layer, here, here, 1), nextRow)];
  return [
    [row.set(i32.div(first, output.width)), x.set(i32.rem(first, output.width))],
    [image.set(i32.div(row, output.height)), y.set(i32.rem(row, output.height))],
    startRow(context, layer, here, image, y),
    copyAlong(layer, here, here, x),
    repeat(tile, first, last, count, [
      pixels.map((pixel, index) => [
        copyAlong(layer, pixel, here, 0),
        when(i32.less(i32.add(tile, index + 1), last), advance),
      ]),
      compute(pixels),
    ]),
  ];
};
