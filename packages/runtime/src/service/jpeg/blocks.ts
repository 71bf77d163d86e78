// Skips over a JPEG's coded blocks without decoding any pixel: ITU-T T.81, annexes F.2.2 and G.2.
import { FIRST_RESTART } from './segments';

/** Thrown where the data ends early or makes no sense. */
export const DAMAGED = new Error('The coded data is damaged.');

/** A Huffman table as the file has it: how many codes there are of each of 16 lengths, and then their symbols. */
export type Codes = Uint8Array;

export class BlockReader {
  /** The next byte. */
  at: number;
  readonly #bytes: Uint8Array;
  #byte = 0;
  #bitsLeft = 0;
  /** How many more blocks have no new coefficient in this scan. */
  #emptyBlocks = 0;

  constructor(bytes: Uint8Array, at: number) {
    this.#bytes = bytes;
    this.at = at;
  }

  bits(count: number): number {
    let value = 0;
    for (let bit = 0; bit < count; bit++) {
      if (this.#bitsLeft === 0) {
        if (this.at >= this.#bytes.length) throw DAMAGED;
        this.#byte = this.#bytes[this.at++] as number;
        this.#bitsLeft = 8;
        if (this.#byte === 0xff && this.#bytes[this.at++] !== 0) throw DAMAGED;
      }
      value = (value << 1) | ((this.#byte >> --this.#bitsLeft) & 1);
    }
    return value;
  }

  symbol(codes: Codes | undefined): number {
    for (let length = 0, code = 0, first = 16; codes && length < 16; length++) {
      const count = codes[length] as number;
      code = (code << 1) | this.bits(1);
      if (code < count) return codes[first + code] as number;
      code -= count;
      first += count;
    }
    throw DAMAGED;
  }

  restart(): void {
    while (this.#bytes[this.at] === 0xff) this.at++;
    if (((this.#bytes[this.at++] ?? 0) & 0xf8) !== FIRST_RESTART) throw DAMAGED;
    this.#bitsLeft = 0;
    this.#emptyBlocks = 0;
  }

  /** The first bits of some AC coefficients. In a progressive file, `set` has a bit for each that is not zero. */
  firstPass(codes: Codes | undefined, from: number, to: number, set?: Int32Array, block = 0): void {
    for (let k = from; k <= to && this.#emptyBlocks === 0; k++) {
      const symbol = this.symbol(codes);
      const [zeros, size] = [symbol >> 4, symbol & 15];
      if (size === 0 && zeros < 15) this.#emptyBlocks = set ? (1 << zeros) + this.bits(zeros) : 1;
      k += zeros;
      this.bits(size);
      if (set && size > 0) mark(set, block, k);
    }
    if (this.#emptyBlocks > 0) this.#emptyBlocks--;
  }

  /** One more bit of each. Those that are set already take a bit, and do not count in a run of zeros. */
  laterPass(codes: Codes | undefined, from: number, to: number, set: Int32Array, block: number): void {
    for (let k = from; k <= to; k++) {
      let [zeros, isNew] = [64, false];
      if (this.#emptyBlocks === 0) {
        const symbol = this.symbol(codes);
        isNew = (symbol & 15) > 0;
        if (isNew) this.bits(1);
        if (isNew || symbol === 0xf0) zeros = symbol >> 4;
        else this.#emptyBlocks = (1 << (symbol >> 4)) + this.bits(symbol >> 4);
      }
      for (; k <= to; k++) {
        if ((set[2 * block + (k >> 5)] as number) & (1 << k)) this.bits(1);
        else if (zeros-- === 0) break;
      }
      if (isNew) mark(set, block, k);
    }
    if (this.#emptyBlocks > 0) this.#emptyBlocks--;
  }
}

function mark(set: Int32Array, block: number, k: number): void {
  const word = 2 * block + (k >> 5);
  set[word] = (set[word] as number) | (1 << k);
}
