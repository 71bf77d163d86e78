import { failure, type ModelFiles, sizeOf } from '@inferloom/core';
import { damaged } from '../format';

export interface WeightSpec {
  name: string;
  shape: number[];
  dtype: string;
  quantization?: { dtype: string; scale?: number; min?: number };
}

/** One entry of a weights manifest: its shards, joined, hold its weights one after another. */
export interface WeightGroup {
  paths: string[];
  weights: WeightSpec[];
}

const WIDTHS: Record<string, number> = { float32: 4, int32: 4, complex64: 8, float16: 2, uint16: 2, uint8: 1, bool: 1 };

/** `NaN` for strings, whose lengths are in the data. */
export function byteLengthOf({ shape, dtype, quantization }: WeightSpec): number {
  return sizeOf(shape) * (WIDTHS[quantization?.dtype ?? dtype] ?? Number.NaN);
}

/** Reads every shard, and checks that each group has the size that its weights add up to. */
export async function readShards(
  files: ModelFiles,
  manifest: unknown,
): Promise<{ specs: WeightSpec[]; shards: Uint8Array[] }> {
  const groups = manifest as WeightGroup[];
  if (!Array.isArray(groups) || !groups.every((group) => Array.isArray(group?.paths) && Array.isArray(group.weights))) {
    throw damaged(files, 'has no weights manifest.');
  }
  const read = async ({ paths, weights }: WeightGroup): Promise<Uint8Array[]> => {
    const shards = await Promise.all(paths.map((path) => files.beside(path)));
    const size = shards.reduce((sum, shard) => sum + shard.length, 0);
    const wanted = weights.reduce((sum, spec) => sum + byteLengthOf(spec), 0);
    if (size === wanted || Number.isNaN(wanted)) return shards;
    const reason = `${paths.join(', ')} beside ${files.address} should hold ${wanted} bytes, but there are ${size}.`;
    throw failure('invalid-model', reason, 'Get the weight files again.');
  };
  return { specs: groups.flatMap(({ weights }) => weights), shards: (await Promise.all(groups.map(read))).flat() };
}
