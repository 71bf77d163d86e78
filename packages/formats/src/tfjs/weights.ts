import { failure, type ModelFiles, sizeOf } from '@inferloom/core';
import * as z from 'zod/mini';
import { conform, whole } from '../format';

const WIDTHS = { float32: 4, int32: 4, complex64: 8, float16: 2, uint16: 2, uint8: 1, bool: 1, string: Number.NaN };

// Loose, since TensorFlow.js reads more keys than these.
const specSchema = z.looseObject({
  name: z.string(),
  shape: z.array(whole),
  dtype: z.enum(['float32', 'int32', 'complex64', 'bool', 'string']),
  quantization: z.optional(
    z.looseObject({
      dtype: z.enum(['uint8', 'uint16', 'float16']),
      scale: z.optional(z.number()),
      min: z.optional(z.number()),
    }),
  ),
});
const manifestSchema = z.array(z.object({ paths: z.array(z.string()), weights: z.array(specSchema) }));

export type WeightSpec = z.output<typeof specSchema>;

/** One entry of a weights manifest: its shards, joined, hold its weights one after another. */
export type WeightGroup = z.output<typeof manifestSchema>[number];

export function readManifest({ address }: ModelFiles, manifest: unknown): WeightGroup[] {
  return conform(manifestSchema, manifest, `The weights manifest of ${address}`);
}

/** `NaN` for strings, whose lengths are in the data. */
export function byteLengthOf({ shape, dtype, quantization }: WeightSpec): number {
  return sizeOf(shape) * WIDTHS[quantization?.dtype ?? dtype];
}

/** Reads every shard, and checks that each group has the size that its weights add up to. */
export async function readShards(
  files: ModelFiles,
  manifest: unknown,
): Promise<{ specs: WeightSpec[]; shards: Uint8Array[] }> {
  const groups = readManifest(files, manifest);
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
