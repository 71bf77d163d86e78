interface Range {
  start: number;
  end: number;
}

/** Gives out memory, lowest address first, so that a map takes the place of one that is still in cache. */
export class Arena<Key> {
  readonly #taken = new Map<Key, Range>();
  readonly #start: number;
  readonly #alignment: number;
  end: number;

  constructor(start: number, alignment: number) {
    this.#start = start;
    this.#alignment = alignment;
    this.end = start;
  }

  take(key: Key, bytes: number): number {
    let start = this.#start;
    for (const other of [...this.#taken.values()].sort((a, b) => a.start - b.start)) {
      if (start + bytes <= other.start) break;
      start = Math.max(start, other.end);
    }
    const end = start + Math.ceil(bytes / this.#alignment) * this.#alignment;
    this.#taken.set(key, { start, end });
    this.end = Math.max(this.end, end);
    return start;
  }

  release(key: Key): void {
    this.#taken.delete(key);
  }
}
