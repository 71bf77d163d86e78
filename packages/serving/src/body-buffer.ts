/** Pages that are never written take no memory, and a large factor means few copies. */
const GROWTH = 8;
const EMPTY = new Uint8Array();

/** Joins a body's chunks as they come. A list of them would take hundreds of bytes for each chunk of one byte. */
export class BodyBuffer {
  #buffer = EMPTY;
  #length = 0;

  /** `expected` is the length that was announced. Memory is allocated only as bytes arrive. */
  add(chunk: Uint8Array, expected = Infinity): void {
    const length = this.#length + chunk.length;
    if (length > this.#buffer.length) {
      const larger = new Uint8Array(Math.max(length, Math.min(expected, length * GROWTH)));
      larger.set(this.#buffer.subarray(0, this.#length));
      this.#buffer = larger;
    }
    this.#buffer.set(chunk, this.#length);
    this.#length = length;
  }

  /** Returns the bytes in a buffer of their own size, since sending a view to a worker copies its whole buffer. */
  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.#length === this.#buffer.length ? this.#buffer : this.#buffer.slice(0, this.#length);
    this.clear();
    return bytes;
  }

  clear(): void {
    this.#buffer = EMPTY;
    this.#length = 0;
  }
}

export function joinBytes(parts: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}
