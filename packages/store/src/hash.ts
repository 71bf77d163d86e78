export async function sha256(bytes: Uint8Array): Promise<string> {
  // Pages served over plain HTTP have no Web Crypto.
  const digest = crypto.subtle
    ? new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>))
    : (await import('./portable-hash')).sha256(bytes);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
