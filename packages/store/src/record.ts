// A record is plain data with shared parts, as a structured clone takes, and a body of bytes. The Cache API holds only
// bytes, so the data is written as a table in JSON. Its large arrays and the body go in parts, each an entry of its own.

import pLimit from 'p-limit';
import { readEntry } from './cache-entry';
import type { FileCache } from './host';

export const PART_BYTES = 4_000_000;
/** Enough to keep the disk and the hashing busy, and few enough to hold little memory. */
const PARTS_AT_ONCE = 4;

/** A value, which refers to earlier ones by their places. An array has its bytes, or its first part and its length. */
export type Row =
  | string
  | number
  | boolean
  | null
  | ['undefined']
  | ['Number' | 'BigInt', string]
  | ['Array' | 'Map' | 'Object', number[]]
  | [`${string}Array`, number[]]
  | [`${string}Array`, first: number, bytes: number];

export interface Header {
  /** The last is the record's value. */
  rows: Row[];
  /** Of each part. The body's come first. */
  hashes: string[];
}

export interface StoredRecord<Value> {
  value: Value;
  /** Rejects if a part is missing or damaged. */
  readBody(into: Uint8Array): Promise<void>;
}

const limit = pLimit(PARTS_AT_ONCE);

/** `undefined` if there is none. It rejects if one of the value's parts is missing or damaged. */
export async function readRecord<Value>(cache: FileCache, key: string): Promise<StoredRecord<Value> | undefined> {
  const entry = await cache.get(key);
  const header = entry && (await readEntry(entry, undefined));
  if (!header) return undefined;
  const { rows, hashes }: Header = JSON.parse(new TextDecoder().decode(header));

  async function readParts(first: number, into: Uint8Array): Promise<void> {
    const reads = Array.from({ length: Math.ceil(into.length / PART_BYTES) }, (_, index) =>
      limit(async () => {
        const [part, hash] = [await cache.get(`${key}.${first + index}`), hashes[first + index]];
        if (!part || !hash || !(await readEntry(part, hash))) throw new Error('A part is missing or damaged.');
        into.set(part, index * PART_BYTES);
      }),
    );
    await Promise.all(reads);
  }

  const values: unknown[] = [];
  const reads: Promise<void>[] = [];
  function decode([kind, content, length]: Extract<Row, unknown[]>): unknown {
    if (kind === 'undefined') return undefined;
    if (typeof content === 'string') return kind === 'Number' ? Number(content) : BigInt(content);
    if (/.Array/.test(kind)) {
      const bytes = new Uint8Array((length ?? content) as number);
      if (length) reads.push(readParts(content as number, bytes));
      return new (Reflect.get(globalThis, kind))(bytes.buffer);
    }
    const items = (content as number[]).map((place) => values[place]);
    if (kind === 'Array') return items;
    const entries = Array.from({ length: items.length / 2 }, (_, i) => [items[2 * i], items[2 * i + 1]] as const);
    return kind === 'Map' ? new Map(entries) : Object.fromEntries(entries);
  }
  for (const row of rows) values.push(Array.isArray(row) ? decode(row) : row);
  await Promise.all(reads);
  return { value: values.at(-1) as Value, readBody: (into) => readParts(0, into) };
}
