import { toUnit } from '@inferloom/search/embedding';
import { VectorTable } from '@inferloom/search/vector-table';
import type { Person, Photo } from './contents';
import { cosine } from './embedding';
import type { Match } from './match';
import { type Change, People } from './people';

/** One photo in the index. */
interface Row {
  name: string;
  photo: Photo;
}

/** A whole gallery, whose photos are searched in SIMD. The index is made, and kept up to date, only by searches. */
export class IndexedPeople extends People {
  #table: VectorTable<Row> | undefined;
  /** What the table holds of each person. */
  readonly #rows = new Map<string, Row[]>();
  readonly #stale = new Set<string>();

  override set(name: string, person: Person | undefined): void {
    super.set(name, person);
    if (this.#table) this.#stale.add(name);
  }

  override apply(change: Change): void {
    super.apply(change);
    // A removed person's vectors leave the memory at once.
    if (this.#table && this.#table.dimensions === this.header.dimensions) this.#indexed(this.#table.dimensions);
    else this.dropIndex();
  }

  override nearest(embedding: Float32Array, count: number): Match[] {
    if (this.size === 0) return [];
    const [table, probe] = [this.#indexed(embedding.length), toUnit(embedding)];
    // The nearest photos may be of fewer people than are asked for.
    for (let photos = count; ; photos *= 8) {
      const matches = new Map<string, Match>();
      for (const { key } of table.best(probe, photos, () => true)) {
        const { name } = key;
        if (!matches.has(name)) matches.set(name, { name, similarity: cosine(probe, table.get(key)) });
        if (matches.size === count) break;
      }
      if (matches.size === count || photos >= this.size) return [...matches.values()];
    }
  }

  dropIndex(): void {
    this.#table = undefined;
    this.#rows.clear();
    this.#stale.clear();
  }

  #indexed(dimensions: number): VectorTable<Row> {
    if (this.#table?.dimensions !== dimensions) {
      this.dropIndex();
      this.#table = new VectorTable(dimensions);
      for (const name of this.people.keys()) this.#stale.add(name);
    }
    const table = this.#table;
    for (const name of this.#stale) {
      const held = new Map(this.#rows.get(name)?.map((row) => [row.photo, row]));
      const rows = (this.people.get(name)?.photos ?? []).map((photo) => {
        const row = held.get(photo) ?? { name, photo };
        if (!held.delete(photo)) table.set(row, toUnit(photo.embedding));
        return row;
      });
      for (const row of held.values()) table.delete(row);
      if (rows.length > 0) this.#rows.set(name, rows);
      else this.#rows.delete(name);
      this.#stale.delete(name);
    }
    return table;
  }
}
