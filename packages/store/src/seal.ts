import { sha256 } from './hash';

const SEAL_BYTES = 64;

/** The bytes followed by their hash, so that a cache entry that nothing pins can still be told from a damaged one. */
export async function seal(bytes: Uint8Array): Promise<Uint8Array> {
  const sealed = new Uint8Array(bytes.length + SEAL_BYTES);
  sealed.set(bytes);
  sealed.set(new TextEncoder().encode(await sha256(bytes)), bytes.length);
  return sealed;
}

/** The file in a cache entry, if it has the given hash or, with none given, that of its seal. */
export async function unseal(entry: Uint8Array, pinned: string | undefined): Promise<Uint8Array | undefined> {
  const bytes = pinned ? entry : entry.subarray(0, -SEAL_BYTES);
  const expected = pinned ?? new TextDecoder().decode(entry.subarray(-SEAL_BYTES));
  return (await sha256(bytes)) === expected ? bytes : undefined;
}
