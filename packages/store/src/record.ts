// Reads and writes records: see record-format.ts.

import pLimit from 'p-limit';
import { appendHash, readEntry } from './cache-entry';
import { sha256 } from './hash';
import type { FileCache } from './host';
import { PART_BYTES } from './large-file';
import type { Body, Header, Row } from './record-format';

/** Enough to keep the disk and the hashing busy, and few enough to hold little memory. */
const PARTS_AT_ONCE = 4;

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
  const end = header.indexOf(0);
  const { rows, hashes }: Header = JSON.parse(new TextDecoder().decode(header.subarray(0, end)));
  const inline = header.subarray(end + 1);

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
  function decodeOther([kind, content, length = 0, isInParts]: Extract<Row, unknown[]>): unknown {
    if (kind === 'undefined') return undefined;
    if (typeof content === 'string') return kind === 'Number' ? Number(content) : BigInt(content);
    const [start, bytes] = [content as number, new Uint8Array(length)];
    if (isInParts) reads.push(readParts(start, bytes));
    else bytes.set(inline.subarray(start, start + length));
    return new (Reflect.get(globalThis, kind))(bytes.buffer);
  }
  // It runs thousands of times before the JIT has warmed up, so it is kept simple.
  function decode(row: Extract<Row, unknown[]>): unknown {
    const items: unknown = row[1];
    if (!Array.isArray(items)) return decodeOther(row);
    for (let i = 0; i < items.length; i++) items[i] = values[items[i]];
    if (row[0] === 'Array') return items;
    const entries: [PropertyKey, unknown][] = [];
    for (let i = 0; i < items.length; i += 2) entries.push([items[i], items[i + 1]]);
    return row[0] === 'Map' ? new Map(entries) : Object.fromEntries(entries);
  }
  for (const row of rows) values.push(Array.isArray(row) ? decode(row) : row);
  await Promise.all(reads);
  return { value: values.at(-1) as Value, readBody: (into) => readParts(0, into) };
}

/** Replaces the record, and removes the entries that are obsolete. If the cache refuses a part, none is left. */
export async function writeRecord(
  cache: FileCache,
  key: string,
  value: unknown,
  body: Body,
  isObsolete: (key: string) => boolean,
): Promise<void> {
  const { write } = await import('./write-record');
  return write({ cache, sha256, appendHash }, key, value, body, isObsolete);
}
