import { failure, suggest } from '@inferloom/core';
import type { Settings } from './settings';
import type { Target } from './target';

/** A weight for each class, scaled so that the mean row has 1. Regression has none. */
export function classWeightsOf(target: Target, given: Settings['classWeights']): number[] | undefined {
  if (!given) return undefined;
  if (target.task === 'regression')
    throw failure(
      'invalid-options',
      `The label "${target.name}" is a number, and has no classes.`,
      'Remove "classWeights", or set "task".',
    );
  const { labels, counts } = target;
  const named = new Map(given === 'balanced' ? [] : Object.entries(given));
  const stray = [...named.keys()].find((label) => !labels.includes(label));
  if (stray !== undefined)
    throw failure(
      'invalid-options',
      `"classWeights" names "${stray}", which no row has.`,
      suggest(stray, labels, 'labels'),
    );
  const weights = labels.map((label, i) =>
    given === 'balanced' ? 1 / (counts[i] as number) : (named.get(label) ?? 1),
  );
  const rows = counts.reduce((sum, count) => sum + count);
  const total = counts.reduce((sum, count, i) => sum + count * (weights[i] as number), 0);
  return weights.map((weight) => (weight * rows) / total);
}
