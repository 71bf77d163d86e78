import type { Network } from '../blocks/network';

/** Half are for keys after the query. In each half, the first eight are exact distances, and the rest grow to 128. */
const [BUCKETS, EXACT, FARTHEST] = [32, 8, 128];

function bucketOf(offset: number): number {
  const distance = Math.abs(offset);
  const far = EXACT + Math.floor((Math.log2(distance / EXACT) / Math.log2(FARTHEST / EXACT)) * EXACT);
  return (offset > 0 ? BUCKETS / 2 : 0) + (distance < EXACT ? distance : Math.min(far, BUCKETS / 2 - 1));
}

/** What MPNet adds to every layer's scores for the offset from a query to a key, as [heads, tokens, tokens]. */
export function relativeBias(network: Network, ids: string, heads: number): string {
  const table = network.weight('encoder.relative_attention_bias.weight', [null, heads]);
  const buckets = Array.from({ length: 2 * FARTHEST + 1 }, (_, i) => bucketOf(i - FARTHEST));
  const byOffset = network.op('Transpose', [network.op('Gather', [table, network.integers(buckets)])]);

  const places = network.indicesAlong(ids, 1);
  const queries = network.op('Unsqueeze', [places, network.integers([1])]);
  const offsets = network.op('Sub', [network.op('Add', [places, network.integer(FARTHEST)]), queries]);
  const clipped = network.op('Clip', [offsets, network.integer(0), network.integer(2 * FARTHEST)]);
  return network.op('Gather', [byOffset, clipped], { axis: 1 });
}
