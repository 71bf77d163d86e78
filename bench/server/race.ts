import { setTimeout as sleep } from 'node:timers/promises';
import { printTable } from '../table';
import { percentile, type Speed } from './load';

export interface Contender {
  name: string;
  measure(seconds: number): Promise<Speed>;
}

/** A server may go on with the requests that its turn left unanswered, on the cores that the next one needs. */
const SETTLE_MS = 700;

/** Warms each up, then measures them in turn, round after round. Each figure is the median of its rounds. */
export async function race(contenders: Contender[], rounds: number, seconds: number): Promise<Map<Contender, Speed>> {
  for (const { measure } of contenders) await measure(Math.floor(seconds / 2));
  const speeds = new Map(contenders.map((contender): [Contender, Speed[]] => [contender, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [{ measure }, results] of speeds) {
      await sleep(SETTLE_MS);
      results.push(await measure(seconds));
    }
  }
  const middleOf = (results: Speed[]) =>
    Object.fromEntries(
      Object.keys(results[0]).map((key) => [
        key,
        percentile(
          results.map((result) => result[key]),
          0.5,
        ),
      ]),
    );
  return new Map([...speeds].map(([contender, results]) => [contender, middleOf(results)]));
}

/** The best of several settings, by a short trial. */
export async function fastest<Setting extends Contender>(settings: Setting[]): Promise<Setting> {
  const results = [...(await race(settings, 1, 2))].sort(([, a], [, b]) => b.perSecond - a.perSecond);
  console.log(
    `\nTried: ${results.map(([{ name }, { perSecond }]) => `${name}: ${perSecond.toFixed(0)}/s`).join('; ')}`,
  );
  return results[0][0];
}

export function printRace(title: string, results: Map<Contender, Speed>, bases: Record<string, Contender>): void {
  printTable(
    [
      title,
      'Requests a second',
      'Median ms',
      '99th percentile ms',
      ...Object.keys(bases).map((name) => `Against ${name}`),
    ],
    [...results].map(([{ name }, { perSecond, medianMs, p99Ms }]) => [
      name,
      ...[perSecond, medianMs, p99Ms].map((value) => value.toFixed(value < 100 ? 1 : 0)),
      ...Object.values(bases).map((base) => `${(perSecond / results.get(base).perSecond).toFixed(2)}×`),
    ]),
  );
}
