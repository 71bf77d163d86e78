const known = new WeakMap<Uint8Array, Promise<string>>();

/** For bytes that no longer change. A model's check, its seal and its identity then share one pass over it. */
export function sha256(bytes: Uint8Array): Promise<string> {
  const hash = known.get(bytes) ?? digestOf(bytes);
  known.set(bytes, hash);
  return hash;
}

async function digestOf(bytes: Uint8Array): Promise<string> {
  // Pages served over plain HTTP have no Web Crypto.
  const digest = crypto.subtle
    ? new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>))
    : (await import('./portable-hash')).sha256(bytes);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
