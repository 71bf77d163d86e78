// Decides which neighbouring layers run as one chain.
import { sum } from '@inferloom/graph/tensor/reduce';
import type { Size } from '../../program/buffers';
import { broadcasts, countReads } from '../../program/kernels';
import type { ExtentOf } from '../../program/sizes';
import type { Stage } from '../artifact';
import { pixelBytes, type StoredMap } from '../layers';
import { TRAITS } from '../traits';
import { bandsOf, rowsNeeded, stripBytes } from './chain';

/** A chain's strips and weights must fit in the second-level cache. */
const CHAIN_BYTES = 600_000;
/** A map below this size stays in that cache anyway. */
const SMALL_MAP_BYTES = 250_000;
/** In multiply-adds: writing a byte out to memory, and reading it back. */
const TRAFFIC_COST = 3;

function goesByRows({ layer }: Stage): boolean {
  if (layer.kind === 'pool' && !layer.window) return false;
  return TRAITS[layer.kind].goesByRows && !(layer.kind === 'conv' && (layer.winograd || layer.clips));
}

/** Cuts the stages into chains, so that the traffic between chains and the halos of their bands cost least. */
export function groupStages(stages: Stage[], results: StoredMap[], extentOf: ExtentOf, threads: number): Stage[][] {
  const reads = countReads(
    stages.map(({ layer }) => layer),
    results,
  );
  const sizeOf = (map: StoredMap): Size => extentOf(map).size;
  const bytesOf = (map: StoredMap): number => extentOf(map).batch * sizeOf(map)[0] * sizeOf(map)[1] * pixelBytes(map);
  const isLinked = (stage: Stage, next: Stage): boolean => {
    const { output } = stage.layer;
    const isSole = next.layer.input === output && reads.get(output) === 1;
    if (extentOf(output).batch < extentOf(next.layer.output).batch) return false;
    if (broadcasts(next.layer) && sizeOf(output)[0] < sizeOf(next.layer.output)[0]) return false;
    return isSole && goesByRows(stage) && goesByRows(next) && bytesOf(output) > SMALL_MAP_BYTES;
  };

  function haloCost(chain: Stage[]): number {
    const {
      batch,
      size: [height],
    } = extentOf((chain.at(-1) as Stage).layer.output);
    const [one, two] = [rowsNeeded(chain, 1), rowsNeeded(chain, 2)];
    const costs = chain.map(({ layer, cost }, index) => {
      const halo = Math.max(0, 2 * (one[index] as number) - (two[index] as number));
      return halo * sizeOf(layer.output)[1] * cost;
    });
    // With fewer rows than threads, some would stand idle.
    return batch * height < 2 * threads ? Infinity : sum(costs) * (bandsOf(batch * height, threads).length - 1);
  }

  // The best grouping of the first so many stages.
  const best = [{ cost: 0, chains: [] as Stage[][] }];
  for (const [last, { layer }] of stages.entries()) {
    const choices = [];
    for (
      let first = last;
      first === last || (first >= 0 && isLinked(stages[first] as Stage, stages[first + 1] as Stage));
      first--
    ) {
      const chain = stages.slice(first, last + 1);
      const cached = sum(stripBytes(chain, 1, sizeOf)) + sum(chain.map(({ weightBytes }) => weightBytes));
      if (first < last && cached > CHAIN_BYTES) break;
      const { cost, chains } = best[first] as (typeof best)[0];
      const own = (first < last ? haloCost(chain) : 0) + TRAFFIC_COST * bytesOf(layer.output);
      choices.push({ cost: cost + own, chains: [...chains, chain] });
    }
    best.push(choices.reduce((a, b) => (b.cost < a.cost ? b : a)));
  }
  return best.at(-1)?.chains ?? [];
}
