import { getOrInsert } from '@inferloom/core/collections';
import { isShrinkable } from './large-file';

const known = new WeakMap<Uint8Array, Promise<string>>();

let digestInPlace = async (bytes: Uint8Array): Promise<Uint8Array> => (await import('./portable-hash')).sha256(bytes);

/** Gives the platform's own SHA-256 that makes no copy of its input. */
export function useDigest(digest: typeof digestInPlace): void {
  digestInPlace = digest;
}

/** Memoised, so the bytes must not change. A model's verification, cache entry and identity share one pass over it. */
export function sha256(bytes: Uint8Array): Promise<string> {
  return getOrInsert(known, bytes, () => digestOf(bytes));
}

async function digestOf(bytes: Uint8Array): Promise<string> {
  // Pages served over plain HTTP have no Web Crypto. It also copies its input, which a large file cannot afford.
  const digest =
    crypto.subtle && !isShrinkable(bytes.buffer)
      ? new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>))
      : await digestInPlace(bytes);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
