// Runs a float layer in integers, where the range of its input has been recorded.
import type { ValueRange } from '@inferloom/core';
import type { Constant } from '@inferloom/formats/onnx/graph';
import { readerOf } from './filters';
import { addElementwise } from './layers';
import type { ConstantValue, Node } from './values';

/** x86 adds the products of two neighbouring channels in 16 bits, so it is the sum of their weights that must fit. */
const MOST_PAIR = 127;

/** One scale for each output channel. `taps` is the distance from one input channel's weight to the next one's. */
function roundWeights(array: Constant, taps: number): ConstantValue {
  const [channels = 0, ...rest] = array.shape;
  const row = new Float32Array(rest.reduce((a, b) => a * b));
  const [codes, scales, read] = [new Int8Array(channels * row.length), new Float32Array(channels), readerOf(array, 0)];
  for (let channel = 0; channel < channels; channel++) {
    read(channel, row);
    const scale = largestPair(row, taps) / MOST_PAIR || 1;
    roundRow(row, 1 / scale, codes.subarray(channel * row.length));
    scales[channel] = scale;
  }
  const [integers, scale] = [
    { shape: array.shape, data: codes },
    { shape: [channels], data: scales },
  ];
  return { kind: 'constant', array, quantised: { integers, scale, axis: 0, largest: (MOST_PAIR + 1) / 2 } };
}

function largestPair(row: Float32Array, taps: number): number {
  let most = 0;
  for (let pair = 0; pair < row.length; pair += 2 * taps) {
    for (let i = pair; i < pair + taps; i++) {
      const [a, b] = [row[i] as number, row[i + taps] as number];
      if (Math.abs(a) > most) most = Math.abs(a);
      if (Math.abs(b) > most) most = Math.abs(b);
      if (Math.abs(a + b) > most) most = Math.abs(a + b);
    }
  }
  return most;
}

function roundRow(row: Float32Array, factor: number, codes: Int8Array): void {
  // Truncating a positive number is much quicker than Math.round.
  for (let i = 0; i < row.length; i++) codes[i] = (((row[i] as number) * factor + 128.5) | 0) - 128;
}

/** The node's operands rounded to 8 bits, if it is a dense layer over pairs of channels. */
export function roundedOperands(
  node: Pick<Node, 'op' | 'attributes' | 'inputs' | 'layers'>,
  [least, most]: ValueRange,
): Node['inputs'] {
  const [input, weights, ...rest] = node.inputs;
  const { group = 1, transB } = node.attributes;
  const isDense = node.op === 'Conv' ? group === 1 : node.op === 'Gemm' && transB;
  if (!isDense || input?.kind !== 'map' || weights?.kind !== 'constant' || input.map.channels % 2) return node.inputs;
  const scale = Math.fround((most - least) / 255);
  const zero = Math.round(-least / scale);
  const taps = weights.array.shape.slice(1).reduce((a, b) => a * b) / input.map.channels;
  return [
    addElementwise(node, input, [{ kind: 'round', scale, zero, least: -zero, most: 255 - zero }]),
    roundWeights(weights.array, taps),
    ...rest,
  ];
}
