import { fromBinary } from '@bufbuild/protobuf';
import type { ModelFiles } from '@inferloom/core';
import { invalid, type Remedies, unsupported, type Value, within } from '@inferloom/graph/build';
import { checksumOf, keyOf, readTable } from './table';
import { type CheckpointEntry, CheckpointEntrySchema, CheckpointHeaderSchema } from './tensorflow_pb';
import { lengthsIn, tensorFromBytes } from './tensors';
import { typeName } from './types';

const PREFIX = 'variables/variables';
const MAX_SHARDS = 4096;
const REMEDIES: Partial<Remedies> = {
  'invalid-model': 'Get the whole folder again: saved_model.pb and the files in "variables" belong together.',
};

export interface Checkpoint {
  bytes: number;
  /** `slice` is empty, or a shape and a part of it, as in `20 3 0,10:-`. */
  read(name: string, slice: string): Value;
}

/** An order-preserving encoding: n ones, and then the number in 7n bits. */
function ordered(number: bigint): string {
  if (number < 0n) return '\x7f';
  let length = 1n;
  while (number >= 1n << (7n * length - 1n)) length++;
  const marked = (((1n << length) - 1n) << (7n * length)) | number;
  return keyOf(Uint8Array.from(marked.toString(16).match(/../g) ?? [], (digits) => Number.parseInt(digits, 16)));
}

/** Each part of a partitioned variable has an entry of its own. */
function keyFor(name: string, slice: string): string {
  const key = keyOf(new TextEncoder().encode(name));
  if (!slice) return key;
  const extents = (slice.split(' ').at(-1) as string).split(':');
  const numbers = extents.flatMap((extent) =>
    extent === '-' ? [0n, -1n] : extent.split(',').map((each) => BigInt.asIntN(64, BigInt(each))),
  );
  return `\0${key}\0\x01\x01${String.fromCharCode(extents.length)}${numbers.map(ordered).join('')}`;
}

function readIndex(bytes: Uint8Array): { shards: number; entries: Map<string, CheckpointEntry> } {
  const table = readTable(bytes);
  const { shards, isBigEndian } = fromBinary(CheckpointHeaderSchema, table.get('') ?? invalid('it has no header'));
  if (isBigEndian) unsupported('a big-endian checkpoint');
  if (shards > MAX_SHARDS) unsupported(`a checkpoint of more than ${MAX_SHARDS} files`);
  table.delete('');
  const entries = new Map([...table].map(([key, value]) => [key, fromBinary(CheckpointEntrySchema, value)]));
  if ([...entries.values()].some(({ shard }) => shard < 0 || shard >= shards)) invalid('an entry is in no file');
  return { shards, entries };
}

/** Gets all the files, whatever the signature needs, so that a mirror has them too. */
export async function openCheckpoint({ beside }: ModelFiles): Promise<Checkpoint> {
  const index = await beside(`${PREFIX}.index`);
  const { shards, entries } = within(`${PREFIX}.index`, () => readIndex(index), REMEDIES);

  const fiveDigits = (number: number): string => String(number).padStart(5, '0');
  const fileOf = (shard: number): string => `${PREFIX}.data-${fiveDigits(shard)}-of-${fiveDigits(shards)}`;
  const used = new Set([...entries.values()].filter(({ size }) => size > 0n).map(({ shard }) => shard));
  const files = new Map<number, Uint8Array>();
  for (const shard of used) files.set(shard, await beside(fileOf(shard)));

  function read(name: string, slice: string): Value {
    const entry = entries.get(keyFor(name, slice)) ?? invalid(`the checkpoint has no "${name}"`);
    const { type, shape, shard, offset, size, checksum, slices } = entry;
    if (slices.length > 0) unsupported(`"${name}", which was cut up as it was saved,`);
    const bytes = files.get(shard)?.subarray(Number(offset), Number(offset + size)) ?? new Uint8Array();
    const work = (): Value => {
      if (bytes.length < size) invalid(`it ends before "${name}" does`);
      const value = tensorFromBytes(typeName(type), lengthsIn(shape), bytes);
      return checksumOf(bytes) === checksum ? value : invalid(`"${name}" does not match its checksum in the index`);
    };
    return within(fileOf(shard), work, REMEDIES);
  }
  return { bytes: [...files.values()].reduce((sum, { length }) => sum + length, 0), read };
}
