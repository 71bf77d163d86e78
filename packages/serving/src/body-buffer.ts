/** What is never written takes no memory, and fewer steps make fewer copies. */
const GROWTH = 8;
const NOTHING = new Uint8Array();

/** Joins a body's chunks as they come. A list of them would take hundreds of bytes for each chunk of one byte. */
export class Gathering {
  #buffer = NOTHING;
  #length = 0;

  /** `expected` is the length that was announced. No memory is taken on its word alone. */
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

  /** Gives the bytes in a buffer of their own size, since a view takes its whole buffer along to a worker. */
  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.#length === this.#buffer.length ? this.#buffer : this.#buffer.slice(0, this.#length);
    this.clear();
    return bytes;
  }

  clear(): void {
    this.#buffer = NOTHING;
    this.#length = 0;
  }
}
