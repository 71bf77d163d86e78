import { RoundedRows } from './rounded-rows';

/** Rounded vectors alone, each with its owner's number. It rules out owners, for whoever has the exact vectors. */
export class Shortlist {
  readonly dimensions: number;
  readonly #rounded: RoundedRows;
  /** By row. */
  readonly #owners: number[] = [];
  #lastOwner = -Infinity;

  constructor(dimensions: number) {
    this.dimensions = dimensions;
    this.#rounded = new RoundedRows(dimensions);
  }

  get size(): number {
    return this.#owners.length;
  }

  /** The most vectors that it can hold. */
  get capacity(): number {
    return this.#rounded.capacity;
  }

  add(owner: number, vector: Float32Array): void {
    this.#rounded.reserve(this.size + 1);
    this.#rounded.set(this.#owners.push(owner) - 1, vector);
    this.#lastOwner = Math.max(this.#lastOwner, owner);
  }

  /** Removes all of these owners' vectors, in one pass. */
  remove(gone: ReadonlySet<number>): void {
    const [owners, first] = [this.#owners, Math.min(...gone)];
    if (first > this.#lastOwner) return;
    for (let row = owners.length - 1; row >= 0; row--) {
      if ((owners[row] as number) < first || !gone.has(owners[row] as number)) continue;
      this.#rounded.move(owners.length - 1, row);
      owners[row] = owners.at(-1) as number;
      owners.pop();
    }
  }

  /** Every owner but the skipped whose best dot product with the query may be among the `count` largest. */
  candidates(query: Float32Array, count: number, skipped: ReadonlySet<number>): number[] {
    const [rounded, end] = [this.#rounded, this.size];
    const found = new Map<number, [least: number, most: number]>();
    let [floor, pruneAt] = [-Infinity, 2 * count];
    const prune = (): void => {
      floor = [...found.values()].map(([least]) => least).sort((a, b) => b - a)[count - 1] ?? floor;
      for (const [owner, [, most]] of found) if (most < floor) found.delete(owner);
      pruneAt = 2 * Math.max(count, found.size);
    };
    rounded.setQuery(query);
    for (let row = 0; row < end; row = rounded.next(row + 1, end, floor)) {
      const owner = this.#owners[row] as number;
      if (skipped.has(owner)) continue;
      const [least, most] = rounded.boundsOf(row);
      const [knownLeast, knownMost] = found.get(owner) ?? [least, most];
      found.set(owner, [Math.max(least, knownLeast), Math.max(most, knownMost)]);
      if (found.size >= pruneAt) prune();
    }
    prune();
    return [...found.keys()];
  }
}
