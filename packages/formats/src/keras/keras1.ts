import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';

/** Keras 1's names for the options of dense, embedding and recurrent layers. */
const RENAMED = new Map([
  ['output_dim', 'units'],
  ['bias', 'use_bias'],
  ['inner_activation', 'recurrent_activation'],
  ['input_dtype', 'dtype'],
]);
/** These concern training, or repeat the shape of the input. */
const DROPPED = /^(init|inner_init|forget_bias_init|consume_less|dropout_[WU]|p|input_dim|input_length)$/;

export function upgradeOptions(type: string, options: Record<string, unknown>): Record<string, unknown> {
  const isKept = (name: string): boolean => type === 'Embedding' && name.endsWith('put_dim');
  const entries = Object.entries(options).filter(([name]) => isKept(name) || !DROPPED.test(name));
  return Object.fromEntries(entries.map(([name, value]) => [(!isKept(name) && RENAMED.get(name)) || name, value]));
}

/** Keras 1 kept a kernel, a recurrent kernel and a bias for each gate. These are their places among today's gates. */
const GATES: Record<string, number[]> = { LSTM: [0, 2, 1, 3], GRU: [0, 1, 2] };

/** How many weights Keras 1 stored for each of today's. */
export const partsOfWeight = (type: string): number => GATES[type]?.length ?? 1;

export function joinGates(type: string, weights: Value[]): Value[] {
  const order = GATES[type];
  if (!order || weights.length !== 3 * order.length) return weights;
  const gatesOf = (kind: number): Value[] => order.map((gate) => weights[3 * gate + kind] as Value);
  return [0, 1, 2].map((kind) => g.concat(gatesOf(kind), -1));
}
