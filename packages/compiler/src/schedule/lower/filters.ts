// Reads weights where they lie, one output channel at a time, so that no second copy of them is made.
import type { Constant, Elements } from '@inferloom/formats/onnx/graph';
import { type ConvLayer, type Filters, filled } from '../../program/program';
import { type ConstantValue, constantAt, type Node } from './values';

export function readerOf(array: Constant, axis: 0 | 1): Filters['read'] {
  const {
    floatBytes,
    unpack,
    shape: [, columns = 0],
  } = array;
  if (axis === 1) {
    return (channel, into) => {
      const { data } = array;
      for (let row = 0; row < into.length; row++) into[row] = data[row * columns + channel] as number;
    };
  }
  return (channel, into) => {
    const { length, byteLength } = into;
    if (unpack) unpack(channel * length, into);
    else if (floatBytes)
      new Uint8Array(into.buffer, into.byteOffset).set(
        floatBytes.subarray(channel * byteLength, (channel + 1) * byteLength),
      );
    else into.set(array.data.subarray(channel * length, (channel + 1) * length));
  };
}

function rangeOf(data: Elements): [least: number, most: number] {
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
  const array = constantAt(node, 1);
  const channels = array.shape[axis] as number;
  const { quantised } = node.inputs[1] as ConstantValue;
  const fits = (each?: Constant): boolean =>
    !each || each.data.length === 1 || (quantised?.axis === axis && each.data.length === channels);
  if (!quantised || !fits(quantised.scale) || !fits(quantised.zero))
    return { filters: { read: readerOf(array, axis) }, scale: filled(channels, 1) };

  const spread = (each?: Constant) =>
    filled(channels, 0).map((_, channel) => each?.data[channel] ?? each?.data[0] ?? 0);
  const [zeros, readIntegers] = [spread(quantised.zero), readerOf(quantised.integers, axis)];
  const read: Filters['read'] = (channel, into) => {
    const zero = zeros[channel] as number;
    readIntegers(channel, into);
    if (zero !== 0) for (let i = 0; i < into.length; i++) into[i] = (into[i] as number) - zero;
  };
  if (quantised.sumsFitShorts)
    return { filters: { read, largest: 127, sumsFitShorts: true }, scale: spread(quantised.scale) };
  let [least, most] = [0, 0];
  const row = new Float32Array(quantised.integers.data.length / channels);
  for (let channel = 0; channel < channels; channel++) {
    read(channel, row);
    const range = rangeOf(row);
    [least, most] = [Math.min(least, range[0]), Math.max(most, range[1])];
  }
  const largest = least >= -128 && most <= 127 ? Math.max(-least, most) : undefined;
  return { filters: { read, largest }, scale: spread(quantised.scale) };
}
