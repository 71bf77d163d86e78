import { checkOptions } from '@inferloom/core/check-options';
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { readEmbedding, toUnit } from './embedding';
import { isId, readIndexFile, writeIndexFile } from './index-file';
import { VectorTable } from './vector-table';

export interface Neighbour<Id> {
  id: Id;
  /** The cosine of its embedding and the query, from −1 to 1. */
  score: number;
}

export interface SearchOptions<Id> {
  /** How many to give at most. The default is 10. */
  k?: number;
  /** Leaves out those that score less. */
  minScore?: number;
  /** Leaves out the ids for which it is false, before the best `k` are chosen. It must not use the index. */
  filter?(id: Id): boolean;
}

/**
 * Embeddings by id, in memory, with an exact search for the nearest by cosine.
 *
 * @example
 * const index = new VectorIndex<string>();
 * index.add('cat.jpg', embedding);
 * index.search(query, { k: 3 }); // [{ id: 'cat.jpg', score: 0.83 }]
 */
export class VectorIndex<Id extends string | number = string | number> {
  /** Made for the first embedding, which sets the length of all. */
  #table: VectorTable<Id> | undefined;

  constructor(entries: Iterable<readonly [Id, ArrayLike<number>]> = []) {
    for (const [id, embedding] of entries) this.add(id, embedding);
  }

  /** Reads what `toBytes` gave. */
  static fromBytes<Id extends string | number = string | number>(bytes: Uint8Array | ArrayBuffer): VectorIndex<Id> {
    const index = new VectorIndex<Id>();
    // They are of unit length already, and scaling them again would change their last bits.
    readIndexFile(bytes, (id, embedding) => index.#set(id as Id, embedding));
    return index;
  }

  get size(): number {
    return this.#table?.keys.length ?? 0;
  }

  /** How many numbers each embedding has. It is `undefined` while the index is empty. */
  get dimensions(): number | undefined {
    return this.#table?.dimensions;
  }

  /** In no set order. */
  ids(): Id[] {
    return [...(this.#table?.keys ?? [])];
  }

  has(id: Id): boolean {
    return this.#table?.has(id) ?? false;
  }

  /** A copy of its embedding, of unit length. */
  get(id: Id): Float32Array | undefined {
    return this.has(id) ? this.#table?.get(id).slice() : undefined;
  }

  /** Replaces any embedding that the id has. */
  add(id: Id, embedding: ArrayLike<number>): void {
    if (!isId(id)) throw failure('invalid-input', `The id is ${describeValue(id)}.`, 'Give a string or a number.');
    this.#set(id, toUnit(readEmbedding(embedding, this.dimensions)));
  }

  /** Says whether it was there. */
  remove(id: Id): boolean {
    const wasThere = this.#table?.delete(id) ?? false;
    if (this.size === 0) this.#table = undefined;
    return wasThere;
  }

  /** The nearest to an embedding from the same model, best first. */
  search(query: ArrayLike<number>, options: SearchOptions<Id> = {}): Neighbour<Id>[] {
    checkOptions(options, ['k', 'minScore', 'filter']);
    const { k = 10, minScore = -1, filter = () => true } = options;
    const refuse = (name: string, value: unknown, wanted: string): Error =>
      failure('invalid-options', `The option "${name}" is ${describeValue(value)}.`, `Pass ${wanted}.`);
    if (!(Number.isInteger(k) || k === Infinity) || k < 0) throw refuse('k', k, 'a whole number of 0 or more');
    if (typeof minScore !== 'number' || Number.isNaN(minScore)) throw refuse('minScore', minScore, 'a number');
    if (typeof filter !== 'function') throw refuse('filter', filter, 'a function');

    const unit = toUnit(readEmbedding(query, this.dimensions));
    const found = k > 0 ? (this.#table?.best(unit, k, filter) ?? []) : [];
    return found
      .map(({ key, score }) => ({ id: key, score: Math.max(-1, Math.min(1, score)) }))
      .filter(({ score }) => score >= minScore);
  }

  /** The index as a safetensors file: the tensor `embeddings`, with the ids as JSON in its metadata. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return writeIndexFile(this.ids(), this.dimensions ?? 0, (id) => this.#table?.get(id) as Float32Array);
  }

  #set(id: Id, unit: Float32Array): void {
    this.#table ??= new VectorTable(unit.length);
    this.#table.set(id, unit);
  }
}
