// Writes what record.ts reads. A page fetches this only when it has something to write.

import type { appendHash } from './cache-entry';
import type { sha256 } from './hash';
import type { FileCache } from './host';
import { PART_BYTES } from './large-file';
import type { Body, Header, Row } from './record-format';

/** A page's copy of this module would otherwise bring its own copy of these. */
interface Tools {
  cache: FileCache;
  sha256: typeof sha256;
  appendHash: typeof appendHash;
}

function partsOf(body: Body): (() => Uint8Array)[] {
  const starts = Array.from({ length: Math.ceil(body.length / PART_BYTES) }, (_, index) => index * PART_BYTES);
  return starts.map((start) => () => body.slice(start, Math.min(body.length, start + PART_BYTES)));
}

/** Adds typed arrays to `inline` while they fit in one part, and else to `parts`. It throws for anything that would not come back the same. */
function tableOf(root: unknown, inline: Uint8Array[], parts: (() => Uint8Array)[]): Row[] {
  let inlineBytes = 0;
  const rows: Row[] = [];
  const places = new Map<unknown, number>();
  function placeOf(value: unknown): number {
    // A map takes −0 for 0.
    if (Object.is(value, -0)) return rows.push(['Number', '-0']) - 1;
    if (!places.has(value)) places.set(value, rows.push(rowOf(value)) - 1);
    return places.get(value) as number;
  }
  function rowOf(value: unknown): Row {
    if (value === undefined) return ['undefined'];
    if (typeof value === 'bigint') return ['BigInt', String(value)];
    if (typeof value === 'number') return Number.isFinite(value) ? value : ['Number', String(value)];
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (Array.isArray(value)) return ['Array', Array.from(value, placeOf)];
    if (value instanceof Map) return ['Map', [...value].flat().map(placeOf)];
    if (Object.getPrototypeOf(value) === Object.prototype) return ['Object', Object.entries(value).flat().map(placeOf)];
    const kind = Reflect.get(value, Symbol.toStringTag);
    if (!ArrayBuffer.isView(value) || kind === 'DataView') throw new TypeError('It is not plain data.');
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    if (inlineBytes + bytes.length <= PART_BYTES) {
      inline.push(bytes);
      inlineBytes += bytes.length;
      return [kind, inlineBytes - bytes.length, bytes.length, false];
    }
    const first = parts.length;
    parts.push(...partsOf(bytes));
    return [kind, first, bytes.length, true];
  }
  placeOf(root);
  return rows;
}

export async function write(
  { cache, sha256, appendHash }: Tools,
  key: string,
  value: unknown,
  body: Body,
  isObsolete: (key: string) => boolean,
): Promise<void> {
  const parts = partsOf(body);
  const inline: Uint8Array[] = [];
  const header: Header = { rows: tableOf(value, inline, parts), hashes: [] };
  async function clear(): Promise<void> {
    const keys = (await cache.keys?.()) ?? [];
    await Promise.all(
      keys.filter((each) => each.startsWith(key) || isObsolete(each)).map((each) => cache.delete(each)),
    );
  }
  await clear();
  for (const [index, copy] of parts.entries()) {
    const part = copy();
    header.hashes.push(await sha256(part));
    if (!(await cache.put(`${key}.${index}`, part))) return clear();
  }
  const whole = new Blob([JSON.stringify(header), '\0', ...(inline as Uint8Array<ArrayBuffer>[])]);
  // Last, so that a record is found only when it is whole.
  if (!(await cache.put(key, ...(await appendHash(new Uint8Array(await whole.arrayBuffer())))))) await clear();
}
