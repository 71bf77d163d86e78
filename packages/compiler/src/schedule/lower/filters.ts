import { constantOf, elementsOf } from '@inferloom/graph/constants';
import type { Constant } from '@inferloom/graph/graph';
import type { Evaluated } from '@inferloom/graph/ops/operator';
import type { Filters } from '../../program/filters';
import { type ConvLayer, filled } from '../../program/kernels';
import { type ConstantValue, constantAt, type Node } from './values';

/** The value in the graph's form. Arithmetic holds wide integers as doubles. */
export function storedOf({ stored, array }: ConstantValue): Constant {
  return stored ?? constantOf(array.data instanceof Float64Array ? 'float64' : array.type, array.shape, array.data);
}

/** No dot product tells smaller weights apart, nor larger ones. */
const SMALL = 64;
/** The zero with which every value of a type fits an int8. */
const MIDDLES: Record<string, number> = { int8: 0, uint8: 128 };

/** For bytes whose zero is their type's middle. It tests four at a time, and stops at the first that is not small. */
function areSmall(data: Int8Array, middle: number): boolean {
  const words = new DataView(data.buffer, data.byteOffset);
  const [{ length }, signs] = [data, (middle * 0x01010101) | 0];
  for (let at = 0; at < length; at += 4) {
    // From −64 to 63, the top two bits are the same.
    const word = at + 4 <= length ? words.getInt32(at, true) ^ signs : 0x80;
    if (((word ^ (word << 1)) & 0x80808080) === 0) continue;
    for (let i = at; i < at + 4; i++) if (Math.abs((data[i] ?? middle) - middle) > SMALL) return false;
  }
  return true;
}

/** See `Filters.largest`. It reads the weights in the order that they lie. */
function largestOf({ weights, axis }: Filters, zeros: Float32Array): number | undefined {
  const [data, middle] = [elementsOf(weights) as Int8Array, MIDDLES[weights.type] as number];
  if (zeros.every((zero) => zero === middle)) return areSmall(data, middle) ? SMALL : 128;
  const run = axis === 0 ? data.length / zeros.length : 1;
  let largest = SMALL;
  for (let at = 0; at < data.length; ) {
    for (let channel = 0; channel < zeros.length; channel++) {
      for (const end = at + run; at < end; at++) {
        const weight = (data[at] as number) - (zeros[channel] as number);
        if (weight < -128 || weight > 127) return undefined;
        if (Math.abs(weight) > SMALL) largest = 128;
      }
    }
  }
  return largest;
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
  return { filters: { ...filters, largest: largestOf(filters, filters.zeros) }, scale };
}
