import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { lacking, ROOT } from '../../support/paths';
import type { Outcome } from '../capped/process';
import { damageFiles, type Files } from './damage';
import { diceFor } from './dice';

export const CAP_MB = 1000;
export const HANG_SECONDS = 30;
const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
export const TIMEOUT = { timeout: (SECONDS + 600) * 1000 };
const MOST_FAULTS = 8;

/** A sound input. `args` go to the reader with its files. */
export interface Sample {
  files: Files;
  args?: unknown[];
}

/** Text is written as UTF-8, and plain data as JSON. */
export function sample(files: Record<string, unknown>, ...args): Sample {
  const toBytes = (content) =>
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
  return { files: Object.fromEntries(Object.entries(files).map(([name, content]) => [name, toBytes(content)])), args };
}

/** For an answer over HTTP, where a refusal is a 4xx. */
export function outcomeOfAnswer({ status, text }): Outcome {
  if (status >= 500) return { fault: `${status} ${text}` };
  return status >= 400 ? { error: { code: String(status), message: text } } : {};
}

function keep(files: Files, folder: string) {
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return folder;
}

/** Each damaged sample must be read, or refused with our error. A quick run tries a fiftieth of the `cases`. */
export async function fuzz(
  target: string,
  cases: number,
  samples: Sample[],
  read: (files: Files, ...args) => Promise<Outcome>,
) {
  const [checked, faults] = [new Set<Sample>(), new Map<string, string>()];
  const [end, count] = [Date.now() + SECONDS * 1000, lacking('slow') ? cases / 50 : cases];
  let [tried, refused] = [0, 0];
  for (; faults.size < MOST_FAULTS && (SECONDS ? Date.now() < end : tried < count); tried++) {
    const seed = FIRST_SEED + tried;
    const dice = diceFor(seed);
    const chosen = dice.pick(samples);
    if (!checked.has(chosen)) {
      const { error, fault } = await read(chosen.files, ...chosen.args);
      expect(error ?? fault, `the sound ${Object.keys(chosen.files)[0]}`).toBeUndefined();
      checked.add(chosen);
    }
    const files = damageFiles(chosen.files, dice);
    const { error, fault } = await read(files, ...chosen.args);
    if (error) refused++;
    const kind = fault?.replace(/\d+/g, '').split('\n', 3).join();
    if (!fault || faults.has(kind)) continue;
    const folder = keep(files, join(ROOT, '.cache/fuzz', `${target.replace(/\W+/g, '-')}-${seed}`));
    faults.set(kind, `${target}, FUZZ_SEED=${seed}, kept in ${folder}: ${fault.split('\n', 5).join('\n')}`);
  }
  if (SECONDS) console.info(`${target}: ${tried} cases, of which ${refused} were refused`);
  if (faults.size > 0) expect.fail([...faults.values()].join('\n\n'));
  expect(refused, 'the cases that were refused').toBeGreaterThan(0);
}
