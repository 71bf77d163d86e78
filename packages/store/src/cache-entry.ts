import { joinBytes } from '@inferloom/core/collections';
import { sha256 } from './hash';

const HASH_LENGTH = 64;

/** The cache entry for a file with no pinned hash: its bytes and then their hash, so that damage can be detected. */
export async function appendHash(bytes: Uint8Array): Promise<Uint8Array> {
  return joinBytes([bytes, new TextEncoder().encode(await sha256(bytes))]);
}

/** The file in a cache entry, if it has the `pinned` hash or, with none given, the hash that is appended to it. */
export async function readEntry(entry: Uint8Array, pinned: string | undefined): Promise<Uint8Array | undefined> {
  const bytes = pinned ? entry : entry.subarray(0, -HASH_LENGTH);
  const expected = pinned ?? new TextDecoder().decode(entry.subarray(-HASH_LENGTH));
  return (await sha256(bytes)) === expected ? bytes : undefined;
}
