import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';

/** What a cell gives for [batch, time, features]: [batch, time, size], and each state as [batch, size]. */
export interface Steps {
  steps: Value;
  states: Value[];
}

/** For each item of [batch, time, size], the steps at its own [batch, n] places. */
const pick = (x: Value, places: Value): Value => g.gatherNd(x, g.unsqueeze(g.cast(places, 'int64'), [2]), 1);

/**
 * Keras skips a masked step wherever it is, and ONNX can only stop early. So the unmasked steps are moved to the
 * front, and the results are put back, with a skipped step repeating the one before it or, with `zeroes`, giving zeros.
 */
export function skipMasked(
  x: Value,
  mask: Value,
  starts: Value[],
  zeroes: boolean,
  run: (x: Value, lengths: Value) => Steps,
): Steps {
  const counted = g.cast(mask, 'float32');
  const [, order] = g.topK(counted, g.lengthsOf(x, 1), 1);
  const lengths = g.reduce('ReduceSum', counted, [1], false);
  const { steps, states } = run(pick(x, order), g.max(lengths, 1));

  // Place 0 is for the steps before the first unmasked one.
  const seen = g.cumSum(counted, 1);
  const restored = pick(g.pad(steps, [0, 1, 0, 0, 0, 0]), zeroes ? g.multiply(seen, counted) : seen);
  const hasSteps = g.unsqueeze(g.greater(lengths, 0), [1]);
  return { steps: restored, states: states.map((state, at) => g.where(hasSteps, state, starts[at] ?? 0)) };
}
