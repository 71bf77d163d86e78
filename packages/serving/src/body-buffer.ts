/** Pages that are never written take no memory, and a large factor means few copies. */
const GROWTH = 8;

export type Body = Uint8Array<ArrayBuffer>;
/** `expected` is the length that was announced. Memory is allocated only as bytes arrive. */
export type AddChunk = (chunk: Uint8Array, expected?: number) => void;

/** Joins a body's chunks as they come. A list of them would take hundreds of bytes for each chunk of one byte. */
export async function collectBody(read: (add: AddChunk) => Promise<unknown>): Promise<Body> {
  let [buffer, length] = [new Uint8Array(), 0];
  try {
    await read((chunk, expected = Infinity) => {
      const end = length + chunk.length;
      if (end > buffer.length) {
        const filled = buffer.subarray(0, length);
        buffer = new Uint8Array(Math.max(end, Math.min(expected, end * GROWTH)));
        buffer.set(filled);
      }
      buffer.set(chunk, length);
      length = end;
    });
    // Sending a view to a worker would copy its whole buffer.
    return length === buffer.length ? buffer : buffer.slice(0, length);
  } finally {
    // A read that is still pending would keep the bytes in memory.
    [buffer, length] = [new Uint8Array(), 0];
  }
}
