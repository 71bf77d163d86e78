import { failure } from '@inferloom/core/errors';
import { BLOCK, createScan } from './scan';

const PAGE = 65_536;
/** Keeps every address a positive 32-bit integer. */
const MAX_BYTES = 2 ** 31 - PAGE;

/** Vectors by key, packed with no gaps in the scan's memory. Slot 0 holds the query. */
export class VectorTable<Key> {
  readonly #wasm = createScan();
  readonly #dimensions: number;
  readonly #stride: number;
  /** The key of slot `i + 1`. */
  readonly #keys: Key[] = [];
  readonly #slots = new Map<Key, number>();

  constructor(dimensions: number) {
    this.#dimensions = dimensions;
    this.#stride = Math.ceil(dimensions / BLOCK) * BLOCK * 4;
  }

  /** A view, which holds until the table next changes. */
  get(key: Key): Float32Array {
    return this.#view(this.#slots.get(key) as number);
  }

  set(key: Key, vector: Float32Array): void {
    if (!this.#slots.has(key)) {
      this.#reserve(this.#keys.length + 2);
      this.#slots.set(key, this.#keys.push(key));
    }
    this.get(key).set(vector);
  }

  /** The last row moves into the gap. */
  delete(key: Key): boolean {
    const slot = this.#slots.get(key);
    if (slot === undefined) return false;
    const last = this.#keys.at(-1) as Key;
    this.#view(slot).set(this.get(last));
    this.get(last).fill(0);
    this.#keys[slot - 1] = last;
    this.#keys.pop();
    this.#slots.set(last, slot).delete(key);
    return true;
  }

  /** The key whose vector has the largest dot product with the query. */
  nearest(query: Float32Array, except?: Key): Key | undefined {
    if (this.#keys.length === 0) return undefined;
    const stride = this.#stride;
    this.#view(0).set(query);
    const skip = (this.#slots.get(except as Key) ?? 0) * stride;
    return this.#keys[this.#wasm.scan(stride, (this.#keys.length + 1) * stride, stride, skip) / stride - 1];
  }

  #view(slot: number): Float32Array {
    return new Float32Array(this.#wasm.memory.buffer, slot * this.#stride, this.#dimensions);
  }

  #reserve(slots: number): void {
    const { memory } = this.#wasm;
    const [held, needed] = [memory.buffer.byteLength, slots * this.#stride];
    if (needed <= held) return;
    try {
      if (needed > MAX_BYTES) throw new RangeError('The limit is 2 GiB.');
      memory.grow(Math.ceil(Math.min(held / 2, MAX_BYTES - held) / PAGE));
    } catch (thrown) {
      const reason = `There is no memory for more than ${this.#keys.length} embeddings.`;
      throw failure('invalid-input', reason, 'Use fewer, or a vector database.', thrown);
    }
  }
}
