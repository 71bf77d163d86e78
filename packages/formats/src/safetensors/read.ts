import { failure, type ModelFiles, sizeOf } from '@inferloom/core';
import type { Weight } from '@inferloom/graph/builder';
import { decodeElements, widthOf } from '@inferloom/graph/tensor/bytes';
import * as z from 'zod/mini';
import { conform, damaged, parseJson, whole } from '../format';

const entrySchema = z.object({ dtype: z.string(), shape: z.array(whole), data_offsets: z.tuple([whole, whole]) });
type Entry = z.output<typeof entrySchema>;

const TYPES = new Map(Object.entries({ F32: 'float32', F16: 'float16', BF16: 'bfloat16' } as const));

/** The tensors of a file by name. Each is decoded, into a new float32 array, when it is asked for. */
export function readSafetensors(files: ModelFiles): Map<string, () => Weight> {
  const { bytes, address } = files;
  const start = 8 + (bytes.length < 8 ? 0 : new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true));
  if (start > bytes.length) throw damaged(files, 'is cut off inside its safetensors header.');
  const title = `The header of ${address}`;
  const { __metadata__: _, ...header } = conform(z.looseObject({}), parseJson(bytes.subarray(8, start), title), title);
  const entries = conform(z.record(z.string(), entrySchema), header, title);
  const spans = Object.values(entries).map((entry) => entry.data_offsets);
  let needed = start;
  for (const [from, to] of spans.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    // Shared bytes would let a small file ask for any amount of memory.
    if (start + from < needed || to < from) throw damaged(files, 'has tensors that overlap.');
    needed = start + to;
  }
  if (needed > bytes.length) throw damaged(files, `is cut off: its header describes ${needed} bytes.`);

  const decode = (name: string, { dtype, shape, data_offsets: [from, to] }: Entry): Weight => {
    const type = TYPES.get(dtype);
    if (!type) throw failure('unsupported-model', `The weight "${name}" is ${dtype}.`, 'Save it as F32, F16 or BF16.');
    if (sizeOf(shape) * widthOf(type) !== to - from) throw damaged(files, `has the wrong size for "${name}".`);
    return {
      shape,
      data: decodeElements(type, bytes.subarray(start + from, start + to), { copy: true }) as Float32Array,
    };
  };
  return new Map(Object.entries(entries).map(([name, entry]) => [name, () => decode(name, entry)]));
}
