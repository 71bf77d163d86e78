// Cuts attention into tasks: a head of an item each, and a share of its queries if the heads are too few.

import { sizeOf } from '@inferloom/core';
import type { Stage } from '../artifact';
import type { Linked, Placed, Span } from '../call';
import { type AttentionLayer, BLOCK, QUERIES, roundUp, type StoredMap } from '../layers';
import { cut, type PlanContext } from './tasks';

/** Each share packs the head again, which takes as long as about this many queries. */
const FEWEST_QUERIES = 32;
const TASKS_PER_THREAD = 3;

export function planAttention(
  { kernels }: Stage,
  layer: AttentionLayer,
  { tasks, batch, threads, placeOf }: PlanContext,
): void {
  const [pack, attend] = kernels as [Linked, Linked];
  const [keyMap, valueMap, maskMap] = layer.rest as [StoredMap, StoredMap, StoredMap?];
  const [queryHeads, keyHeads, valueHeads] = layer.heads;
  const tokensOf = (map: StoredMap): number => sizeOf([placeOf(map).height, placeOf(map).width]);
  const [queries, keys] = [tokensOf(layer.input), tokensOf(keyMap)];
  const scratchBytes = 4 * roundUp(keys, BLOCK) * (keyHeads.depth + roundUp(valueHeads.depth, BLOCK) + QUERIES);
  const wanted = threads > 1 ? Math.ceil((TASKS_PER_THREAD * threads) / (batch * layer.count)) : 1;
  const shares = cut(queries, Math.min(wanted, Math.ceil(queries / FEWEST_QUERIES)), QUERIES);
  const count: Span = [0, keys];

  for (let item = 0; item < batch; item++) {
    for (let head = 0; head < layer.count; head++) {
      const at = (map: StoredMap, { offset = 0, stride = 0 }): Placed => {
        const placed = placeOf(map);
        return { ...placed, at: placed.at + item * placed.image + 4 * (offset + head * stride) };
      };
      const output = at(layer.output, { stride: valueHeads.depth });
      const mask = maskMap && at(maskMap, { stride: maskMap.channels > 1 ? tokensOf(maskMap) : 0 });
      if (mask?.height === 1) mask.row = 0;
      for (const share of shares) {
        tasks.startTask(scratchBytes);
        tasks.call(pack, share, at(keyMap, keyHeads), output, at(valueMap, valueHeads), count);
        tasks.call(attend, share, at(layer.input, queryHeads), output, mask, count);
      }
    }
  }
}
