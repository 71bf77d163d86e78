import { sizeOf } from '@inferloom/core';
import { constantOf } from '@inferloom/graph/constants';
import type { Constant } from '@inferloom/graph/graph';
import type { Evaluated } from '@inferloom/graph/ops/operator';
import { readerOf } from '../../program/filters';
import { type ConvLayer, filled } from '../../program/kernels';
import { type ConstantValue, constantAt, type Node } from './values';

/** The value in the graph's form. Arithmetic holds wide integers as doubles. */
export function storedOf({ stored, array }: ConstantValue): Constant {
  return stored ?? constantOf(array.data instanceof Float64Array ? 'float64' : array.type, array.shape, array.data);
}

function rangeOf(data: Float32Array): [least: number, most: number] {
  let [least, most] = [0, 0];
  for (let i = 0; i < data.length; i++) {
    const value = data[i] as number;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return [least, most];
}

/** The node's second input, whose output channels lie along `axis`. */
export function filtersOf(node: Node, axis: 0 | 1): Pick<ConvLayer, 'filters' | 'scale'> {
  const { shape } = constantAt(node, 1);
  const channels = shape[axis] as number;
  const value = node.inputs[1] as ConstantValue;
  const { quantised } = value;
  const fits = (each?: Evaluated): boolean =>
    !each || each.data.length === 1 || (quantised?.axis === axis && each.data.length === channels);
  if (!quantised || !fits(quantised.scale) || !fits(quantised.zero))
    return { filters: { weights: storedOf(value), axis }, scale: filled(channels, 1) };

  const perChannel = (each?: Evaluated) =>
    filled(channels, 0).map((_, channel) => each?.data[channel] ?? each?.data[0] ?? 0);
  const scale = perChannel(quantised.scale);
  const filters = { weights: storedOf(quantised.integers), axis, zeros: perChannel(quantised.zero) };
  if (quantised.sumsFitShorts) return { filters: { ...filters, largest: 127, sumsFitShorts: true }, scale };
  let [least, most] = [0, 0];
  const [read, row] = [readerOf(filters), new Float32Array(sizeOf(shape) / channels)];
  for (let channel = 0; channel < channels; channel++) {
    read(channel, row);
    const range = rangeOf(row);
    [least, most] = [Math.min(least, range[0]), Math.max(most, range[1])];
  }
  const largest = least >= -128 && most <= 127 ? Math.max(-least, most) : undefined;
  return { filters: { ...filters, largest }, scale };
}
