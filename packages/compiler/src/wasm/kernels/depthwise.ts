// A depthwise convolution: each vector of four channels has its own window.
//
// A tile is up to eight pixels along a row, by one vector. Neighbours share most of their windows, so
// each input is loaded once and added to every sum that covers it. Eight sums, a row of the window's
// weights and one input fit in registers.

import { readerOf } from '../../program/filters';
import { type Code, i32, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { type ConvLayer, roundUp } from '../layers';
import { epilogue } from './epilogue';
import { assembleKernel, type Context, channelAddress, type KernelCode } from './kernel';
import { load } from './storage';
import { type Pixel, tilesAlongRows } from './tiles';

/** A vector's weights are its bias, then one for each tap. */
const vectorFloats = ({ window: { size } }: ConvLayer): number => (1 + size[0] * size[1]) * 4;

export function packDepthwise(layer: ConvLayer, memory: ArrayBufferLike, at: number): void {
  const { output, filters, scale, bias } = layer;
  const [target, floats] = [new Float32Array(memory, at), vectorFloats(layer)];
  const [read, taps] = [readerOf(filters), new Float32Array(floats / 4 - 1)];
  for (let channel = 0; channel < output.channels; channel++) {
    const start = (channel >> 2) * floats + (channel & 3);
    read(channel, taps);
    target[start] = bias[channel] as number;
    for (let tap = 0; tap < taps.length; tap++)
      target[start + 4 + tap * 4] = (taps[tap] as number) * (scale[channel] as number);
  }
}

export function depthwiseKernel(layer: ConvLayer, target: Target): KernelCode {
  const [, width] = layer.output.size;
  // The tile that overlaps least at the end of a row. A tile has a fixed cost of about one pixel.
  const costOf = (pixels: number): number => (roundUp(width, pixels) / pixels) * (pixels + 1);
  const [pixels = 1] = [8, 7, 6, 5, 4, 3, 2].filter((each) => each <= width).sort((a, b) => costOf(a) - costOf(b));
  return assembleKernel(
    target,
    (context) => tilesAlongRows(context, layer, pixels, (tile) => writeTile(layer, context, tile)),
    layer.output.lanes * vectorFloats(layer),
  );
}

function writeTile(layer: ConvLayer, context: Context, pixels: Pixel[]): Code {
  const { int, vector, multiplyAdd, input, data } = context;
  const { size, stride, dilation } = layer.window;
  const finish = epilogue(context, layer);
  const [channel, weights, row] = several(3, int);
  const [value, sums, taps] = [vector(), times(pixels.length, vector), times(size[1], vector)];

  const columns = times((pixels.length - 1) * stride[1] + (size[1] - 1) * dilation[1] + 1, (column) => {
    const products = sums.flatMap((sum, pixel) => {
      const tap = taps[(column - pixel * stride[1]) / dilation[1]];
      return tap ? [sum.set(multiplyAdd(value, tap, sum))] : [];
    });
    return products.length > 0
      ? [value.set(load(context, layer.input, row, column * layer.input.lanes)), products]
      : [];
  });
  const addRow = (index: number): Code => [
    taps.map((tap, column) => tap.set(v128.load(weights, (1 + index * size[1] + column) * 16))),
    columns,
    row.increase(i32.mul(input.row, dilation[0])),
  ];
  return [
    weights.set(data),
    repeat(channel, 0, layer.output.lanes, 4, [
      row.set(channelAddress(layer.input, pixels[0]?.from as Local, channel)),
      value.set(v128.load(weights)),
      sums.map((sum) => sum.set(value)),
      times(size[0], addRow),
      pixels.map((pixel, index) => finish(sums[index] as Local, { ...pixel, channel })),
      weights.increase(vectorFloats(layer) * 4),
    ]),
  ];
}
