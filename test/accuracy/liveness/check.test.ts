// The liveness check on rendered prints and real faces. With INFERLOOM_EVERY_PHOTO=1, this measures the docs' figures.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { drawChallenges, readOptions } from '../../../packages/faces/src/liveness/options';
import { parallaxFrom, showsDepth } from '../../../packages/faces/src/liveness/parallax';
import { lacking, needs } from '../../support/paths';
import { seeded } from '../../support/random';
import { isWhole, report } from '../lfw-faces';
import { PRINTS, runCheck } from './attempt';
import { CLIP_FRAME_MS, steerClip } from './clip';
import { peopleWithPhotos, trySwapping } from './swap';
import { MANNERS, openPipeline, tries } from './tries';

const SLOW = { timeout: 3_600_000 };

let pipeline: Awaited<ReturnType<typeof openPipeline>>;
beforeAll(async () => {
  if (!lacking('data')) pipeline = await openPipeline();
});
afterAll(() => pipeline?.dispose());

/** The share of so many tries that ended in each way. */
async function sharesOf(kind, count, { manner = undefined, skip = 0 } = {}) {
  const ends = [];
  for await (const end of tries(pipeline, kind, { manner, skip })) if (ends.push(end) === count) break;
  expect(ends).toHaveLength(count);
  const counts = {};
  for (const { isDefault, outcome, done } of ends) {
    const key = `${isDefault ? 'default' : 'turns alone'}: ${outcome} after ${done}`;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  report(manner ?? kind, counts);
  return (wanted) => ends.filter(({ outcome }) => outcome === wanted).length / count;
}

test.for(Object.keys(PRINTS))('a %s print does not pass', SLOW, async (kind, context) => {
  needs(context, 'data');
  const share = await sharesOf(kind, isWhole ? 50 : 1);
  expect(share('passed')).toBe(0);
  // A try that never starts shows nothing.
  expect(share('waiting')).toBeLessThan(0.25);
});

test.for(Object.keys(MANNERS))(
  'a photo with the relief of a head passes, when it %s',
  SLOW,
  async (manner, context) => {
    needs(context, 'data');
    // The first person's depth is at the limit in one turn, which a single try must not depend on.
    const share = await sharesOf('relief', isWhole ? 20 : 1, { manner, skip: isWhole ? 0 : 1 });
    expect(share('passed')).toBeGreaterThan(0.8);
  },
);

test.for(isWhole ? [1, 2, 3, 4, 5] : [1])(
  "a real head's turn and blink pass the default check (%d)",
  SLOW,
  async (seed, context) => {
    needs(context, 'data');
    const order = drawChallenges(readOptions({ random: seeded(seed) }));
    const end = await runCheck(pipeline, { random: seeded(seed) }, await steerClip(order), CLIP_FRAME_MS);
    expect(end).toMatchObject({ status: 'passed', done: 5 });
  },
);

test("one person's photos often show depth, but do not pass when swapped", SLOW, async (context) => {
  needs(context, 'data');
  const [verdicts, ends] = [[], []];
  for await (const heads of peopleWithPhotos(pipeline)) {
    for (const start of heads.filter(({ turn }) => Math.abs(turn) <= 15).slice(0, 2)) {
      const turned = heads.filter(({ turn }) => Math.abs(turn - start.turn) >= 18);
      if (turned.length > 0) verdicts.push(...turned.map(parallaxFrom(start)).map(showsDepth));
    }
    const end = await trySwapping(pipeline, heads);
    if (end) ends.push(`${end.reason ?? end.status} after ${end.done}`);
    if (ends.length >= (isWhole ? 15 : 1) && verdicts.length >= 8) break;
  }
  const { pairs, withDepth } = report('LFW', { pairs: verdicts.length, withDepth: verdicts.filter(Boolean).length });
  expect(withDepth / pairs).toBeGreaterThan(0.25);
  expect(report('swapped', ends)).not.toEqual([]);
  expect(ends.join()).not.toContain('passed');
});
