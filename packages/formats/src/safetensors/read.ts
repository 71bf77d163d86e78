import { failure, type ModelFiles, sizeOf } from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import type { DataFile } from '@inferloom/graph/graph';
import { decodeElements, widthOf } from '@inferloom/graph/tensor/bytes';
import { damaged } from '../format';
import { dataStartOf, type Entry, hasOverlap, LENGTH_BYTES, parseHeader } from './header';

const TYPES = new Map(Object.entries({ F32: 'float32', F16: 'float16', BF16: 'bfloat16' } as const));

export interface StoredWeight {
  shape: number[];
  /** The bytes of float32 numbers. They may lie in the model's file, at any offset, and must not be changed. */
  data: Uint8Array;
  /** The file that they lie in. ONNX Runtime then reads them from it, and no ONNX copy of them is written. */
  file?: DataFile;
}

export type StoredWeights = Map<string, () => StoredWeight>;

/** The numbers of a weight, which must not be changed. */
export const floatsIn = ({ data }: StoredWeight): Float32Array => decodeElements('float32', data) as Float32Array;

/**
 * The tensors of a file by name. One of float32 stays where it lies, and any other is widened when it is asked for.
 * `label` is a word that tells the file from the model's others.
 */
export function readSafetensors(files: ModelFiles, label = 'main'): StoredWeights {
  const { bytes, address } = files;
  const start = dataStartOf(bytes);
  if (start > bytes.length) throw damaged(files, 'is cut off inside its safetensors header.');
  const entries = parseHeader(bytes.subarray(LENGTH_BYTES, start), address);
  if (hasOverlap(entries)) throw damaged(files, 'has tensors that overlap.');
  const needed = start + (entries.at(-1)?.[1].data_offsets[1] ?? 0);
  if (needed > bytes.length) throw damaged(files, `is cut off: its header describes ${needed} bytes.`);

  const file = { path: `${label}.data`, data: bytes };
  const decode = (name: string, { dtype, shape, data_offsets: [from, to] }: Entry): StoredWeight => {
    const type = TYPES.get(dtype);
    if (!type) throw failure('unsupported-model', `The weight "${name}" is ${dtype}.`, 'Save it as F32, F16 or BF16.');
    if (sizeOf(shape) * widthOf(type) !== to - from) throw damaged(files, `has the wrong size for "${name}".`);
    const stored = bytes.subarray(start + from, start + to);
    return type === 'float32'
      ? { shape, data: bytesOf(stored), file }
      : { shape, data: bytesOf(decodeElements(type, stored)) };
  };
  return new Map(entries.map(([name, entry]) => [name, () => decode(name, entry)]));
}
