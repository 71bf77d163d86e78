import { failure } from '@inferloom/core';
import { MAX_CLASSES } from './limits';
import type { Counts, Moments, Summary } from './summary';

export type Task = 'classification' | 'regression';

/** What the network predicts. A number is learnt as `(number - mean) / deviation`. */
export type Target =
  | { task: 'classification'; name: string; labels: string[]; counts: number[] }
  | { task: 'regression'; name: string; mean: number; deviation: number };

/** Whole numbers that count up from 0 or 1 are taken as classes if there are no more than this. */
const FEW_VALUES = 20;
/** Whole numbers with gaps are taken as amounts if there are more than this. */
const MANY_VALUES = 100;

export function targetOf(summary: Summary, given: Task | undefined): Target {
  const { name, counts, moments } = summary.label;
  if (counts?.length === 1) {
    const reason = `Every row has the label "${counts[0]?.[0]}" in "${name}", so there is nothing to learn.`;
    throw failure('invalid-input', reason, 'Add rows with another.');
  }
  if ((given ?? guessTask(summary)) === 'regression') {
    if (!moments) throw failure('invalid-input', `The label "${name}" is text.`, 'Regression needs numbers.');
    const deviation = Math.sqrt((moments.squares[0] as number) / summary.rows);
    return { task: 'regression', name, mean: moments.means[0] as number, deviation };
  }
  if (!counts) {
    const reason = `The label "${name}" has over ${MAX_CLASSES} different values.`;
    throw failure('over-limit', reason, 'Check that it is the right column, or merge some classes.');
  }
  if (summary.rows > 2 * FEW_VALUES && counts.length === summary.rows)
    throw failure(
      'invalid-input',
      `No two rows have the same label in "${name}".`,
      'Check that it is the right column.',
    );
  const sorted = inOrder(counts, moments);
  return { task: 'classification', name, labels: sorted.map(([label]) => label), counts: sorted.map(([, n]) => n) };
}

const inOrder = (counts: Counts, moments: Moments | undefined): Counts =>
  counts.toSorted(([a], [b]) => (moments ? Number(a) - Number(b) : a < b ? -1 : 1));

function guessTask({ rows, label }: Summary): Task {
  const { name, counts, moments, isWhole } = label;
  if (!moments || counts?.length === 2) return 'classification';
  if (!counts || !isWhole || counts.length > rows / 2) return 'regression';
  const values = inOrder(counts, moments).map(([value]) => Number(value));
  const [least = 0, most = 0] = [values[0], values.at(-1)];
  const countsUp = (least === 0 || least === 1) && most - least + 1 === values.length;
  if (countsUp && values.length <= FEW_VALUES) return 'classification';
  if (!countsUp && values.length > MANY_VALUES) return 'regression';
  const reason = `The label "${name}" has ${values.length} whole numbers from ${least} to ${most}, which may be classes or amounts.`;
  throw failure('invalid-options', reason, 'Set "task" to classification or regression.');
}
