import { FLOAT32_BYTES, writeFloat32 } from '../numbers';

/** A growing buffer of UTF-8. Joining millions of short strings, and then encoding them, takes several times as long. */
export class ByteWriter {
  #bytes = Buffer.allocUnsafe(2 ** 16);
  #length = 0;

  text(text: string): void {
    const bytes = this.#reserve(text.length * 3);
    let at = this.#length;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > 127) {
        at += bytes.write(text.slice(i), at);
        break;
      }
      bytes[at++] = code;
    }
    this.#length = at;
  }

  float32(value: number): void {
    this.#length = writeFloat32(value, this.#reserve(FLOAT32_BYTES), this.#length);
  }

  /** A copy of what has been written since the last call. */
  take(): Uint8Array {
    const taken = Buffer.from(this.#bytes.subarray(0, this.#length));
    this.#length = 0;
    return taken;
  }

  #reserve(count: number): Buffer {
    if (this.#length + count > this.#bytes.length)
      this.#bytes = Buffer.concat([this.#bytes], (this.#length + count) * 2);
    return this.#bytes;
  }
}
