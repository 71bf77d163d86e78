// Two builds of the server take turns under one load.
import { printTable } from '../table';
import { closedLoop, percentile, type Target } from './load';
import { cpuMs } from './usage';

export interface Load {
  name: string;
  clients: number;
  /** This build's server, then the other's. */
  sides: { pid: number; target: Target }[];
}

const SECONDS = 4;

async function measure({ pid, target }: Load['sides'][number], clients: number) {
  const before = cpuMs(pid);
  const { perSecond } = await closedLoop(target, clients, SECONDS);
  return { perSecond, cpuMs: (cpuMs(pid) - before) / (perSecond * SECONDS) };
}

/** Each ratio is this build's over the other's, within one round: the median, then the least and the most. */
export async function compareBuilds(loads: Load[], rounds: number): Promise<void> {
  const rows = [];
  for (const { name, clients, sides } of loads) {
    const results = [[], []];
    // The first round warms them up.
    for (let round = -1; round < rounds; round++)
      for (const side of round % 2 ? [1, 0] : [0, 1]) results[side][round] = await measure(sides[side], clients);
    const columns = ['perSecond', 'cpuMs'].flatMap((key) => {
      const [ours, theirs] = results.map((each) => each.map((result) => result[key]));
      const ratios = ours.map((value, round) => value / theirs[round]);
      const [median, least, most] = [percentile(ratios, 0.5), Math.min(...ratios), Math.max(...ratios)];
      return [
        [ours, theirs].map((values) => Number(percentile(values, 0.5).toPrecision(4))).join(', '),
        `${median.toFixed(3)} (${least.toFixed(2)} to ${most.toFixed(2)})`,
      ];
    });
    rows.push([name, ...columns]);
  }
  printTable(['This build, the other', 'Requests a second', 'Ratio', 'CPU ms a request', 'Ratio'], rows);
}
