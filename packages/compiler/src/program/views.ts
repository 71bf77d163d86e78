// A view says which tensor of the graph a map stands for. Transposing, reshaping and slicing only change the view, so
// a channel shuffle or a split into attention heads moves no element.

import { sizeOf } from '@inferloom/core';
import { type Dim, product } from '@inferloom/graph/ops/dims';
import { contiguous } from '@inferloom/graph/tensor/move';
import { stridesOf, type View } from '@inferloom/graph/tensor/view';

export const [BATCH, HEIGHT, WIDTH] = [0, 2, 3] as const;

/** `length` channels, `stride` apart. */
export interface Channels {
  length: number;
  stride: number;
}

/** A whole axis of [N,C,H,W] other than C, or some channels. */
export type Factor = typeof BATCH | typeof HEIGHT | typeof WIDTH | Channels;

export interface MapView {
  /** Each axis of the tensor runs through its factors, the last fastest. Factors that are always 1 long are left out. */
  axes: Factor[][];
  /** The channel of the first element. */
  offset: number;
}

export const isChannels = (factor: Factor): factor is Channels => typeof factor === 'object';

/** `shape` is the map's. */
export const lengthOf = (factor: Factor, shape: Dim[]): Dim =>
  isChannels(factor) ? factor.length : (shape[factor] as Dim);

export const shapeOf = ({ axes }: MapView, shape: Dim[]): Dim[] =>
  axes.map((factors) => product(factors.map((factor) => lengthOf(factor, shape))));

/** The tensor, given the map's elements as [N,C,H,W]. It is a copy only if an axis has several factors. */
export function applyView(view: MapView, map: View): View {
  const [{ shape, data, offset = 0 }, strides] = [map, stridesOf(map)];
  // It is 1, unless the shares of a batch have been joined.
  const channel = strides[1] as number;
  const factors = view.axes.flatMap((each) => (each.length > 0 ? each : [{ length: 1, stride: 0 }]));
  const lengths = factors.map((factor) => lengthOf(factor, shape) as number);
  const steps = factors.map((factor) => (isChannels(factor) ? factor.stride * channel : (strides[factor] as number)));
  const strided = { shape: lengths, strides: steps, data, offset: offset + view.offset * channel };
  if (factors.length === view.axes.length) return strided;
  return { shape: shapeOf(view, shape) as number[], data: sizeOf(lengths) ? contiguous(strided) : data.slice(0, 0) };
}
