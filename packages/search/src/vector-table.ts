import { failure } from '@inferloom/core/errors';
import { RoundedRows } from './rounded-rows';
import { dot } from './similarity';

/** 2 GiB. */
const MAX_FLOATS = 2 ** 29;
/** Floats are kept in blocks of so many rows, so that growing copies none. */
const BLOCK_ROWS = 256;

export interface Scored<Key> {
  key: Key;
  score: number;
}

/** Vectors by key, packed with no gaps. A search scans rounded copies, and scores exactly the few that may be best. */
export class VectorTable<Key> {
  readonly dimensions: number;
  readonly #rounded: RoundedRows;
  readonly #blocks: Float32Array[] = [];
  /** By row. */
  readonly #keys: Key[] = [];
  readonly #rows = new Map<Key, number>();

  constructor(dimensions: number) {
    this.dimensions = dimensions;
    this.#rounded = new RoundedRows(dimensions);
  }

  get keys(): readonly Key[] {
    return this.#keys;
  }

  has(key: Key): boolean {
    return this.#rows.has(key);
  }

  /** A view, which holds until the table next changes. */
  get(key: Key): Float32Array {
    return this.#view(this.#rows.get(key) as number);
  }

  set(key: Key, vector: Float32Array): void {
    if (!this.#rows.has(key)) {
      this.#reserve(this.#keys.length + 1);
      this.#rows.set(key, this.#keys.push(key) - 1);
    }
    const row = this.#rows.get(key) as number;
    this.#view(row).set(vector);
    this.#rounded.set(row, vector);
  }

  /** The last row moves into the gap. */
  delete(key: Key): boolean {
    const row = this.#rows.get(key);
    if (row === undefined) return false;
    const last = this.#keys.at(-1) as Key;
    this.#view(row).set(this.get(last));
    this.get(last).fill(0);
    this.#rounded.move(this.#keys.length - 1, row);
    this.#keys[row] = last;
    this.#keys.pop();
    this.#rows.set(last, row).delete(key);
    return true;
  }

  /** The key whose vector has the largest dot product with the query. */
  nearest(query: Float32Array): Key | undefined {
    return this.best(query, 1, () => true)[0]?.key;
  }

  /** The `count` largest dot products among the keys that are accepted, largest first. Ties are in the rows' order. */
  best(query: Float32Array, count: number, accept: (key: Key) => boolean): Scored<Key>[] {
    const [rounded, end] = [this.#rounded, this.#keys.length];
    const found: Scored<Key>[] = [];
    const keepBest = (): unknown => found.sort((a, b) => b.score - a.score).splice(count);
    rounded.setQuery(query);
    // The floor rises to the worst that is kept, so the scan soon stops for very few rows.
    for (let [row, floor] = [0, -Infinity]; row < end; row = rounded.next(row + 1, end, floor)) {
      const key = this.#keys[row] as Key;
      const score = accept(key) ? dot(query, this.#view(row)) : -Infinity;
      if (score <= floor || found.push({ key, score }) < 2 * count) continue;
      keepBest();
      floor = (found.at(-1) as Scored<Key>).score;
    }
    keepBest();
    return found;
  }

  #view(row: number): Float32Array {
    const start = (row % BLOCK_ROWS) * this.dimensions;
    return (this.#blocks[Math.floor(row / BLOCK_ROWS)] as Float32Array).subarray(start, start + this.dimensions);
  }

  #reserve(rows: number): void {
    try {
      if (rows * this.dimensions > MAX_FLOATS) throw new RangeError('The limit is 2 GiB.');
      if (rows <= this.#blocks.length * BLOCK_ROWS) return;
      this.#rounded.reserve((this.#blocks.length + 1) * BLOCK_ROWS);
      this.#blocks.push(new Float32Array(BLOCK_ROWS * this.dimensions));
    } catch (thrown) {
      const reason = `There is no memory for more than ${this.#keys.length} embeddings.`;
      throw failure('invalid-input', reason, 'Use fewer, or a vector database.', thrown);
    }
  }
}
