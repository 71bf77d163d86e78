import type { Examples } from './encode';
import { shuffled } from './random';
import type { Settings } from './settings';
import type { Target } from './target';

export interface Split {
  training: Uint32Array;
  heldOut: Uint32Array;
}

/** Holds out random rows, the same share of each class. A class always keeps a row to train on. */
export function splitRows(
  { task }: Target,
  { targets }: Examples,
  { validation, seed }: Pick<Settings, 'validation' | 'seed'>,
): Split {
  const groupOf = (row: number): number => (task === 'classification' ? (targets[row] as number) : 0);
  const counts: number[] = [];
  for (let row = 0; row < targets.length; row++) counts[groupOf(row)] = (counts[groupOf(row)] ?? 0) + 1;
  const wanted = counts.map((count) => Math.min(count - 1, Math.round(count * validation)));
  const isHeld = new Uint8Array(targets.length);
  const order = shuffled(targets.length, seed);
  for (const row of order) if ((wanted[groupOf(row)] as number)-- > 0) isHeld[row] = 1;
  return { training: order.filter((row) => !isHeld[row]), heldOut: order.filter((row) => isHeld[row]) };
}
