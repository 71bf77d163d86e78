import { failure } from '@inferloom/core/errors';
import { BLOCK, createScan, FLOOR, QUERY, SCORE } from './scan';

const PAGE = 65_536;
/** Keeps every address a positive 32-bit integer. */
const MAX_BYTES = 2 ** 31 - PAGE;

export interface Scored<Key> {
  key: Key;
  score: number;
}

/** Vectors by key, packed with no gaps in the scan's memory. Slot 0 holds the query. */
export class VectorTable<Key> {
  readonly dimensions: number;
  readonly #wasm = createScan();
  readonly #stride: number;
  /** The key of slot `i + 1`. */
  readonly #keys: Key[] = [];
  readonly #slots = new Map<Key, number>();

  constructor(dimensions: number) {
    this.dimensions = dimensions;
    this.#stride = Math.ceil(dimensions / BLOCK) * BLOCK * 4;
  }

  get keys(): readonly Key[] {
    return this.#keys;
  }

  has(key: Key): boolean {
    return this.#slots.has(key);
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
    return this.best(query, 1, (key) => key !== except)[0]?.key;
  }

  /** The `count` largest dot products among the keys that are accepted, largest first. Ties are in the slots' order. */
  best(query: Float32Array, count: number, accept: (key: Key) => boolean): Scored<Key>[] {
    const [{ scan, memory }, stride] = [this.#wasm, this.#stride];
    const cells = new Float32Array(memory.buffer, 0, 2);
    const found: Scored<Key>[] = [];
    const keepBest = (): unknown => found.sort((a, b) => b.score - a.score).splice(count);
    this.#view(0).set(query);
    cells[FLOOR / 4] = -Infinity;
    const end = QUERY + (this.#keys.length + 1) * stride;
    // The floor rises to the worst that is kept, so the scan soon stops for very few rows.
    for (let row = QUERY + stride; row < end; row += stride) {
      row = scan(row, end, stride);
      if (row === 0) break;
      const candidate = { key: this.#keys[(row - QUERY) / stride - 1] as Key, score: cells[SCORE / 4] as number };
      if (!accept(candidate.key) || found.push(candidate) < 2 * count) continue;
      keepBest();
      cells[FLOOR / 4] = (found.at(-1) as Scored<Key>).score;
    }
    keepBest();
    return found;
  }

  #view(slot: number): Float32Array {
    return new Float32Array(this.#wasm.memory.buffer, QUERY + slot * this.#stride, this.dimensions);
  }

  #reserve(slots: number): void {
    const { memory } = this.#wasm;
    const [held, needed] = [memory.buffer.byteLength, slots * this.#stride];
    if (QUERY + needed <= held && needed <= MAX_BYTES) return;
    try {
      if (needed > MAX_BYTES) throw new RangeError('The limit is 2 GiB.');
      memory.grow(Math.ceil(Math.min(held / 2, MAX_BYTES + PAGE - held) / PAGE));
    } catch (thrown) {
      const reason = `There is no memory for more than ${this.#keys.length} embeddings.`;
      throw failure('invalid-input', reason, 'Use fewer, or a vector database.', thrown);
    }
  }
}
