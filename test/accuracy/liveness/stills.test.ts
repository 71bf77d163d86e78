// Rendered prints against the liveness check. With INFERLOOM_EVERY_PHOTO=1, this measures the docs' figures, and prints them.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { lacking, needs } from '../../support/paths';
import { isWhole, report } from '../lfw-faces';
import { PRINTS } from './attempt';
import { openPipeline, tries } from './tries';

const SLOW = { timeout: 3_600_000 };

let pipeline: Awaited<ReturnType<typeof openPipeline>>;
beforeAll(async () => {
  if (!lacking('data')) pipeline = await openPipeline();
});
afterAll(() => pipeline?.dispose());

/** The share of so many tries that ended in each way. */
async function sharesOf(kind, count) {
  const ends = [];
  for await (const end of tries(pipeline, kind)) if (ends.push(end) === count) break;
  expect(ends).toHaveLength(count);
  const counts = {};
  for (const { isDefault, outcome, done } of ends) {
    const key = `${isDefault ? 'default' : 'turns alone'}: ${outcome} after ${done}`;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  report(kind, counts);
  return (wanted) => ends.filter(({ outcome }) => outcome === wanted).length / count;
}

test.for(Object.keys(PRINTS))('a %s print does not pass', SLOW, async (kind, context) => {
  needs(context, 'data');
  const share = await sharesOf(kind, isWhole ? 60 : 1);
  expect(share('passed')).toBe(0);
  // A try that never starts shows nothing.
  expect(share('waiting')).toBeLessThan(0.25);
});

test('photos pass the turns when they have the relief of a head', SLOW, async (context) => {
  needs(context, 'data');
  expect((await sharesOf('relief', isWhole ? 30 : 2))('passed')).toBeGreaterThan(0.75);
});
