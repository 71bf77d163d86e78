import { LshTable } from './lsh-table';
import { type Scored, VectorTable } from './vector-table';

/** Up to this many vectors, a search compares them all. */
export const MAX_EXACT = 4096;

/**
 * Searches vectors exactly while they are few, and approximately when they are many. It keeps the vectors that it is
 * given, so set or delete one that has changed. Run `prepare` after changes and before searches.
 */
export class NeighbourIndex<Key> {
  readonly #vectors = new Map<Key, Float32Array>();
  #table: VectorTable<Key> | LshTable<Key> | undefined;
  #preparedFor = 0;

  get size(): number {
    return this.#vectors.size;
  }

  get isExact(): boolean {
    return !(this.#table instanceof LshTable);
  }

  /**
   * Readies it for searches, during which the `expected` vectors may be set. It builds a new table only when the last
   * is full or mostly empty, so the cost for each change is constant on average. It yields, so that a caller can pause.
   */
  *prepare(expected: Float32Array[] = []): Generator<void> {
    const total = this.size + expected.length;
    const fits =
      this.#table instanceof LshTable
        ? this.#table.room >= expected.length && total > this.#preparedFor / 8
        : this.#table && total <= MAX_EXACT;
    // With no vectors, nothing says that the next have the same length as the last.
    if (fits && this.size > 0) return;
    const all = [...this.#vectors.values(), ...expected];
    // The exact table comes first, since it is the one that explains a missing WebAssembly.
    this.#table = all[0] && new VectorTable<Key>(all[0].length);
    if (total > MAX_EXACT) this.#table = new LshTable<Key>(all);
    this.#preparedFor = total;
    for (const [key, vector] of this.#vectors) yield this.#table?.set(key, vector);
  }

  set(key: Key, vector: Float32Array): void {
    this.#vectors.set(key, vector);
    if (this.#table instanceof LshTable && this.#table.room === 0) this.#table = undefined;
    this.#table?.set(key, vector);
  }

  delete(key: Key): void {
    if (this.#vectors.delete(key)) this.#table?.delete(key);
  }

  /**
   * Sets the vectors that `prepare` was told of. If it is approximate, it gives their near pairs, listed under both
   * keys. Most of those reach the floor.
   */
  *setAll(keys: Key[], vectors: Float32Array[], floor: number): Generator<void, Map<Key, Key[]>> {
    for (let i = 0; i < keys.length; i++) {
      this.set(keys[i] as Key, vectors[i] as Float32Array);
      if (i % 256 === 0) yield;
    }
    return this.#table instanceof LshTable ? yield* this.#table.nearLast(keys.length, floor) : new Map();
  }

  /** The largest dot products that reach the floor, among the accepted keys, largest first. */
  best(query: Float32Array, count: number, floor: number, accept: (key: Key) => boolean = () => true): Scored<Key>[] {
    if (!(this.#table instanceof LshTable))
      return this.#table?.best(query, count, accept).filter(({ score }) => score >= floor) ?? [];
    return this.#table
      .near(query, floor, accept)
      .sort((a, b) => b.score - a.score)
      .slice(0, count);
  }
}
