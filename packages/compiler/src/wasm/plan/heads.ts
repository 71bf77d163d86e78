// Cuts attention and products of maps into tasks: a head of an item each, and a share of its tokens if heads are few.

import type { Heads } from '../../program/kernels';
import { cut, type Span } from '../../run/spans';
import type { Stage } from '../artifact';
import { IN_SCRATCH, type Linked, type Placed } from '../call';
import { type AttentionLayer, BLOCK, type ProductLayer, QUERIES, roundUp, type StoredMap } from '../layers';
import type { PlanContext } from './tasks';

/** Each share packs the head again, which takes as long as about this many queries. */
const FEWEST_QUERIES = 32;
const TASKS_PER_THREAD = 3;

/** The stage's kernels pack each operand after the first, and then multiply. */
export function planHeads({ kernels }: Stage, layer: AttentionLayer | ProductLayer, work: PlanContext): void {
  const { tasks, batch, threads, placeOf } = work;
  const [queryHeads, ...packed] = layer.heads;
  const maskMap = layer.rest[packed.length];
  const tokensOf = (map: StoredMap): number => placeOf(map).height * placeOf(map).width;
  const [queries, keys] = [tokensOf(layer.input), tokensOf(layer.rest[0] as StoredMap)];
  const bytesOf = (operands: Heads[]): number =>
    4 * roundUp(keys, BLOCK) * operands.reduce((total, { depth }) => total + roundUp(depth, BLOCK), 0);
  const wanted = threads > 1 ? Math.ceil((TASKS_PER_THREAD * threads) / (batch * layer.count)) : 1;
  const shares = cut(queries, Math.min(wanted, Math.ceil(queries / FEWEST_QUERIES)), QUERIES);
  const count: Span = [0, keys];

  for (let item = 0; item < batch; item++) {
    for (let head = 0; head < layer.count; head++) {
      const at = (map: StoredMap, { offset = 0, stride = 0 }): Placed => {
        const placed = placeOf(map);
        return { ...placed, at: placed.at + item * placed.image + 4 * (offset + head * stride) };
      };
      const output = at(layer.output, { stride: layer.output.channels / layer.count });
      const mask = maskMap && at(maskMap, { stride: maskMap.channels > 1 ? tokensOf(maskMap) : 0 });
      if (mask?.height === 1) mask.row = 0;
      for (const share of shares) {
        tasks.startTask(bytesOf(packed) + 4 * roundUp(keys, BLOCK) * QUERIES);
        for (const [index, heads] of keys > 0 ? packed.entries() : []) {
          const scratch = { ...output, at: IN_SCRATCH + bytesOf(packed.slice(0, index)) };
          tasks.call(kernels[index] as Linked, count, at(layer.rest[index] as StoredMap, heads), scratch);
        }
        tasks.call(kernels.at(-1) as Linked, share, at(layer.input, queryHeads), output, mask, count);
      }
    }
  }
}
