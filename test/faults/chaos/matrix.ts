import { test } from '@playwright/test';
import { lacking } from '../../support/paths';
import { seeded } from '../../support/random';

const MANNERS = {
  worker: ['exit', 'crash', 'terminate'],
  device: ['destroy'],
  network: ['cut', 'reset', 'stall', 'blip'],
  server: ['SIGKILL', 'SIGKILL', 'SIGTERM'],
};

/** The errors that each fault may cause. */
const CODES = {
  worker: ['worker-failed'],
  device: ['device-lost'],
  network: ['download-failed', 'server-unavailable'],
  server: ['server-unavailable'],
};

/** INFERLOOM_SEEDS is one seed, or a range such as 1-200. */
function seedsFor(index: number, count: number) {
  const own = `${index * count + 1}-${index * count + count}`;
  const [first, last = first] = (process.env.INFERLOOM_SEEDS || own).split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}

/**
 * Runs a cell's trials. A rehearsal with no fault counts the activity's moments, and each seed picks one of them. The
 * count varies a little, so a trial whose moment never came is repeated with an earlier one.
 */
export async function tryCell(cell, index: number, stage, runTrial) {
  const { fault, manners = MANNERS[fault], codes = CODES[fault], seeds: count = 2 } = cell;
  const seeds = seedsFor(index, count);
  test.setTimeout(120_000 * (seeds.length + 1));
  const attempt = async (label, strike) => {
    try {
      const outcome = await runTrial({ ...cell, codes, ...stage.addresses(), ...strike });
      await stage.audit();
      if (process.env.INFERLOOM_SEEDS) console.log(label, outcome.struck, outcome.burnt, ...new Set(outcome.seen));
      return outcome;
    } catch (cause) {
      throw new Error(`${label}: ${cause.message}`);
    }
  };

  const { burnt: moments } = await attempt('The rehearsal', {});
  test.expect(moments).toBeGreaterThan(0);
  for (const seed of seeds) {
    const random = seeded(seed);
    const [, place, delayMs] = [random(), random(), random() * 10];
    const manner = manners[seed % manners.length];
    for (let fuse = Math.ceil(place * moments); ; fuse = Math.ceil(fuse / 2)) {
      const label = `INFERLOOM_SEEDS=${seed} (${manner} at moment ${fuse} of ${moments})`;
      if ((await attempt(label, { manner, fuse, delayMs })).struck) break;
      test.expect(fuse, `${label} never struck`).toBeGreaterThan(1);
    }
  }
}

export function skipUnlessWanted({ isQuick, needs = [] }) {
  const why = lacking(...needs, ...(isQuick || process.env.INFERLOOM_SEEDS ? [] : (['slow'] as const)));
  test.skip(Boolean(why), why);
}

export const titleOf = ({ fault, activity, note }) => `the ${fault} fails in a ${activity}${note ? `, ${note}` : ''}`;
