import { failure, type ModelFiles } from '@inferloom/core';
import * as z from 'zod/mini';
import { conform, parseJson } from '../format';
import { readSafetensors, type StoredWeights } from './read';

const MAX_SHARDS = 256;
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

/** The tensors of a checkpoint whose main file is an index. Only the shards that hold a wanted one are fetched. */
export async function readShards(files: ModelFiles, isWanted: (name: string) => boolean): Promise<StoredWeights> {
  const { address, bytes, beside } = files;
  const { weight_map: places } = conform(indexSchema, parseJson(bytes, address), address);
  const wanted = Object.entries(places).filter(([name]) => isWanted(name));
  const shards = new Set(wanted.map(([, shard]) => shard));
  if (shards.size > MAX_SHARDS)
    throw failure('unsupported-model', `${address} has over ${MAX_SHARDS} shards.`, 'Raise "max_shard_size".');

  const contents = new Map<string, StoredWeights>();
  // One at a time, since a download is in memory twice as it ends.
  for (const shard of shards) {
    const file = { address: `${shard} beside ${address}`, bytes: await beside(shard), beside };
    contents.set(shard, readSafetensors(file, `shard${contents.size}`));
  }
  return new Map(
    wanted.map(([name, shard]) => {
      const read = contents.get(shard)?.get(name);
      if (read) return [name, read];
      throw failure('invalid-model', `${address} puts "${name}" in ${shard}, which lacks it.`, 'Get the files again.');
    }),
  );
}
