import { failure, type ModelFiles } from '@inferloom/core';
import type { Weight } from '@inferloom/graph/builder';
import { byteLengthOf, readShards, type WeightGroup } from '../tfjs/weights';
import { Weights } from '../weights';

/** A weight as the file has it. Its values are element × scale + min. */
export interface StoredWeight {
  shape: number[];
  data: Uint8Array | Float32Array;
  scale: number;
  min: number;
}

export async function readWeights(files: ModelFiles, manifest: WeightGroup[]): Promise<Weights<StoredWeight>> {
  for (const { name, dtype, quantization } of manifest.flatMap(({ weights }) => weights)) {
    if (dtype === 'float32' && (quantization?.dtype ?? 'uint8') === 'uint8') continue;
    const reason = `The weight "${name}" is ${dtype === 'float32' ? quantization?.dtype : dtype}.`;
    throw failure('unsupported-model', reason, "Use face-api.js's own files.");
  }
  const { specs, shards } = await readShards(files, manifest);
  const joined =
    shards.length === 1
      ? (shards[0] as Uint8Array)
      : new Uint8Array(await new Blob(shards as Uint8Array<ArrayBuffer>[]).arrayBuffer());
  let offset = 0;
  const entries = specs.map((spec): [string, () => StoredWeight] => {
    const bytes = joined.subarray(offset, offset + byteLengthOf(spec));
    offset += bytes.length;
    const { name, shape, quantization } = spec;
    const { scale = 1, min = 0 } = quantization ?? {};
    const data = (): StoredWeight['data'] => (quantization ? bytes : new Float32Array(new Uint8Array(bytes).buffer));
    return [name, () => ({ shape, scale, min, data: data() })];
  });
  return new Weights(new Map(entries));
}

export function toFloats({ data, scale, min }: StoredWeight): Float32Array {
  const floats = new Float32Array(data.length);
  for (let i = 0; i < data.length; i++) floats[i] = (data[i] as number) * scale + min;
  return floats;
}

/**
 * From TensorFlow's [height, width, in, out] to ONNX's [out, in, height, width], with each output's filter times its
 * factor. It is one pass, since these weights are most of the time that the model takes to load.
 */
export function toFilters({ shape, data, scale, min }: StoredWeight, factors: Float32Array): Weight {
  const [height, width, inputs, outputs] = shape as [number, number, number, number];
  const area = height * width;
  const sources = new Int32Array(inputs * area).map((_, i) => ((i % area) * inputs + Math.floor(i / area)) * outputs);
  const filters = new Float32Array(data.length);
  for (let output = 0, to = 0; output < outputs; output++) {
    const factor = factors[output] as number;
    for (let i = 0; i < sources.length; i++)
      filters[to++] = Math.fround((data[(sources[i] as number) + output] as number) * scale + min) * factor;
  }
  return { shape: [outputs, inputs, height, width], data: filters };
}
