/** A multiple of 3, so that only the last chunk is padded. */
const CHUNK_BYTES = 3 * 2 ** 12;

export function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    text += btoa(String.fromCharCode.apply(null, bytes.subarray(start, start + CHUNK_BYTES) as never));
  return text;
}
