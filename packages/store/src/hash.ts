import { getOrInsert } from '@inferloom/core/collections';

const known = new WeakMap<Uint8Array, Promise<string>>();

/** Memoised, so the bytes must not change. A model's verification, cache entry and identity share one pass over it. */
export function sha256(bytes: Uint8Array): Promise<string> {
  return getOrInsert(known, bytes, () => digestOf(bytes));
}

async function digestOf(bytes: Uint8Array): Promise<string> {
  // Pages served over plain HTTP have no Web Crypto.
  const digest = crypto.subtle
    ? new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>))
    : (await import('./portable-hash')).sha256(bytes);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
