// A depthwise convolution: each vector of four channels has its own window.
//
// A tile is four pixels along a row by one vector. Neighbours share most of their windows, so each
// input is loaded once and added to every sum that covers it. The last tile of a row moves back to
// overlap the one before, and a row that is narrower than a tile goes pixel by pixel.
import type { ConvLayer } from '../network';
import { type Code, i32, type Local, type MultiplyAdd, repeat, times, v128, when } from '../wasm/code';
import { activate, slopesOf } from './activation';
import { assembleKernel, type Context, forRows, type Kernel, pixelBytes, rowAddress } from './kernel';

const TILE_PIXELS = 4;

export function depthwiseKernel(layer: ConvLayer, multiplyAdd: MultiplyAdd): Kernel {
  const { output, window, filters, bias, activation } = layer;
  const area = window.size[0] * window.size[1];
  // A vector's data: its bias, a weight for each tap, then its slopes.
  const vectorLength = (area + 2) * 4;
  const write = (target: Float32Array): void => {
    for (let channel = 0; channel < output.channels; channel++) {
      const values = [
        bias[channel],
        ...filters.subarray(channel * area, (channel + 1) * area),
        slopesOf(activation)?.[channel],
      ];
      for (const [index, value = 0] of values.entries())
        target[(channel >> 2) * vectorLength + index * 4 + (channel & 3)] = value;
    }
  };
  return {
    code: assembleKernel(multiplyAdd, (context) => writeRows(layer, context)),
    data: { length: (output.lanes / 4) * vectorLength, write },
    cost: 2 * area * output.lanes,
  };
}

function writeRows(layer: ConvLayer, context: Context): Code {
  const { int, input, output } = context;
  const { stride, pads } = layer.window;
  const bytes = pixelBytes(layer.output);
  const [fromRow, toRow, next, x, from, to] = times(6, int) as [Local, Local, Local, Local, Local, Local];
  const inTilesOf = (pixels: number): Code =>
    repeat(next, 0, output.width, pixels, [
      x.set(i32.min(next, i32.sub(output.width, pixels))),
      from.set(i32.add(fromRow, i32.mul(x, stride[1] * bytes))),
      to.set(i32.add(toRow, i32.mul(x, bytes))),
      writeTile(layer, context, pixels, from, to),
    ]);
  return forRows(context, (image, y) => [
    fromRow.set(i32.sub(rowAddress(input, image, i32.sub(i32.mul(y, stride[0]), pads[0])), pads[1] * bytes)),
    toRow.set(rowAddress(output, image, y)),
    when(i32.less(output.width, TILE_PIXELS), inTilesOf(1), inTilesOf(TILE_PIXELS)),
  ]);
}

function writeTile(layer: ConvLayer, context: Context, pixels: number, from: Local, to: Local): Code {
  const { int, vector, multiplyAdd, input, data } = context;
  const [[height, width], [, stride]] = [layer.window.size, layer.window.stride];
  const bytes = pixelBytes(layer.output);
  const [channel, weights, row, value] = [int(), int(), int(), vector()];
  const [sums, taps] = [times(pixels, vector), times(width, vector)];

  const addColumn = (column: number): Code => {
    const products = sums.flatMap((sum, pixel) => {
      const tap = taps[column - pixel * stride];
      return tap ? [sum.set(multiplyAdd(value, tap, sum))] : [];
    });
    return products.length > 0 ? [value.set(v128.load(row, column * bytes)), products] : [];
  };
  const addRow = (index: number): Code => [
    index === 0 ? row.set(i32.add(from, channel)) : row.increase(input.row),
    taps.map((tap, column) => tap.set(v128.load(weights, (1 + index * width + column) * 16))),
    times((pixels - 1) * stride + width, addColumn),
  ];
  const slopes = v128.load(weights, (1 + height * width) * 16);
  return [
    weights.set(data),
    // The vectors past the last channel are written too, so that they hold no stale numbers.
    repeat(channel, 0, bytes, 16, [
      value.set(v128.load(weights)),
      sums.map((sum) => sum.set(value)),
      times(height, addRow),
      sums.map((sum, pixel) =>
        v128.store(i32.add(to, channel), pixel * bytes, activate(context, layer.activation, sum, slopes)),
      ),
      weights.increase((2 + height * width) * 16),
    ]),
  ];
}
