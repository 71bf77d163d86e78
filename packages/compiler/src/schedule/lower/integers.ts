// Runs a float layer in integers, where the range of its input has been recorded.

import type { ValueRange } from '@inferloom/core';
import { readerOf } from '../../program/filters';
import { storedOf } from './filters';
import { addElementwise } from './layers';
import type { ConstantValue, Node } from './values';

/** The products of four channels with bytes fit in 16 bits if their weights add up to 128. Rounding can add 2. */
const MOST_SUM = 126;

/** One scale for each output channel. `taps` is the distance from one input channel's weight to the next one's. */
function roundWeights(value: ConstantValue, taps: number): ConstantValue {
  const { shape } = value.array;
  const [channels = 0, ...rest] = shape;
  const row = new Float32Array(rest.reduce((a, b) => a * b));
  const [codes, scales] = [new Int8Array(channels * row.length), new Float32Array(channels)];
  const read = readerOf({ weights: storedOf(value), axis: 0 });
  for (let channel = 0; channel < channels; channel++) {
    read(channel, row);
    const scale = largestSum(row, taps) / MOST_SUM || 1;
    roundRow(row, 1 / scale, codes.subarray(channel * row.length));
    scales[channel] = scale;
  }
  const integers: ConstantValue = { kind: 'constant', array: { type: 'int8', shape, data: codes } };
  const scale = { type: 'float32' as const, shape: [channels], data: scales };
  return { ...value, quantised: { integers, scale, axis: 0, sumsFitShorts: true } };
}

/** The most that the positive weights of four such channels add up to, or the negative ones. */
function largestSum(row: Float32Array, taps: number): number {
  let most = 0;
  for (let eight = 0; eight < row.length; eight += 8 * taps) {
    for (let first = eight; first < eight + 4 * taps; first += 2 * taps) {
      for (let i = first; i < first + taps; i++) {
        const a = row[i] as number;
        const b = row[i + taps] as number;
        const c = row[i + 4 * taps] as number;
        const d = row[i + 5 * taps] as number;
        const twice = Math.abs(a) + Math.abs(b) + Math.abs(c) + Math.abs(d) + Math.abs(a + b + c + d);
        if (twice > most) most = twice;
      }
    }
  }
  return most / 2;
}

function roundRow(row: Float32Array, factor: number, codes: Int8Array): void {
  // Truncating a positive number is much quicker than Math.round.
  for (let i = 0; i < row.length; i++) codes[i] = (((row[i] as number) * factor + 128.5) | 0) - 128;
}

/** The node's operands rounded to 8 bits, if it is a dense layer over whole eights of channels. */
export function roundedOperands(
  node: Pick<Node, 'op' | 'attributes' | 'inputs' | 'builder'>,
  [least, most]: ValueRange,
): Node['inputs'] {
  const [input, weights, ...rest] = node.inputs;
  const { group = 1, transB } = node.attributes;
  const isDense = node.op === 'Conv' ? group === 1 : node.op === 'Gemm' && transB;
  if (!isDense || input?.kind !== 'map' || weights?.kind !== 'constant' || input.map.channels % 8) return node.inputs;
  const scale = Math.fround((most - least) / 255);
  const zero = Math.round(-least / scale);
  const taps = weights.array.shape.slice(1).reduce((a, b) => a * b) / input.map.channels;
  return [
    addElementwise(node.builder, input, () => [{ kind: 'round', scale, zero, least: -zero, most: 255 - zero }]),
    roundWeights(weights, taps),
    ...rest,
  ];
}
