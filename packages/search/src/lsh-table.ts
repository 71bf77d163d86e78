import { BUCKETS_EACH, LshHasher, planHashing } from './lsh-hasher';
import {
  createLshKernels,
  DISTANCE,
  type LshKernels,
  PENALTY,
  ROW_BYTES,
  SKETCH,
  SKETCH_BITS,
  SLOT,
} from './lsh-kernels';
import { Shortlists, SLOT_BITS } from './shortlists';

/** A search reads a bucket's newest entries, up to this many times the mean. Copies of one vector would fill a few. */
const CROWDING = 2;

interface Bucket {
  /** In rising order. */
  slots: Uint32Array;
  length: number;
}

/**
 * Finds most of a vector's nearest neighbours by locality-sensitive hashing, in time that grows with the root of the
 * table's size. It ranks the keys that share a bucket with the query by the Hamming distance of their sketches.
 */
export class LshTable<Key> {
  readonly #kernels: LshKernels;
  readonly #hasher: LshHasher;
  readonly #words: Uint32Array;
  /** The addresses of the rows, and of the slots and rows of the bucket that is being scanned. */
  readonly #rows: number;
  readonly #list: number;
  readonly #gathered: number;
  readonly #capacity: number;
  readonly #mostRead: number;
  readonly #buckets: Bucket[];
  readonly #keys: (Key | undefined)[] = [];
  readonly #slots = new Map<Key, number>();

  /** The table is tuned to these vectors, and has room for twice as many. They are not added. */
  constructor(expected: Float32Array[]) {
    const plan = planHashing((expected[0] as Float32Array).length, expected.length);
    const load = Math.ceil((expected.length * BUCKETS_EACH) / (2 * plan.directions));
    this.#capacity = Math.min(2 * expected.length, 2 ** SLOT_BITS);
    this.#mostRead = CROWDING * load;
    this.#rows = plan.end;
    this.#gathered = this.#rows + this.#capacity * ROW_BYTES;
    this.#list = this.#gathered + this.#capacity * ROW_BYTES;
    this.#kernels = createLshKernels(this.#list + 4 * this.#capacity);
    this.#hasher = new LshHasher(this.#kernels, plan, expected);
    this.#words = new Uint32Array(this.#kernels.memory.buffer);
    this.#buckets = Array.from({ length: 2 * plan.directions }, () => ({ slots: new Uint32Array(load), length: 0 }));
  }

  /** How many more times `set` may be called. Deleting frees nothing. */
  get room(): number {
    return this.#capacity - this.#keys.length;
  }

  set(key: Key, vector: Float32Array): void {
    this.delete(key);
    const slot = this.#keys.push(key) - 1;
    this.#slots.set(key, slot);
    for (const index of this.#hasher.hash(vector)) {
      const bucket = this.#buckets[index] as Bucket;
      if (bucket.length === bucket.slots.length) {
        const larger = new Uint32Array(2 * bucket.length);
        larger.set(bucket.slots);
        bucket.slots = larger;
      }
      bucket.slots[bucket.length++] = slot;
    }
    this.#words.copyWithin(this.#rowOf(slot) / 4, SKETCH / 4, (SKETCH + PENALTY) / 4);
    this.#words[(this.#rowOf(slot) + SLOT) / 4] = slot;
  }

  delete(key: Key): void {
    const slot = this.#slots.get(key);
    if (slot === undefined) return;
    this.#slots.delete(key);
    this.#keys[slot] = undefined;
    this.#words[(this.#rowOf(slot) + PENALTY) / 4] = SKETCH_BITS + 1;
  }

  /** The few keys that are likeliest to be the nearest by angle, and may reach this cosine. The likeliest is first. */
  candidates(query: Float32Array, cosine: number): Key[] {
    const found = new Shortlists(1, this.#hasher.boundFor(cosine));
    for (const index of this.#hasher.hash(query)) {
      const bucket = this.#buckets[index] as Bucket;
      this.#scan(this.#load(bucket, bucket.length), SKETCH, found, 0);
    }
    return this.#keysOf(found, 0);
  }

  /**
   * Gives a function for the candidates of each of the last `count` keys, among the keys that were set before it. Going
   * bucket by bucket keeps the rows in the processor's cache, which is several times as fast as a query for each.
   */
  *candidatesOfLast(count: number, cosine: number): Generator<void, (index: number) => Key[]> {
    const first = this.#keys.length - count;
    const found = new Shortlists(count, this.#hasher.boundFor(cosine));
    for (const bucket of this.#buckets) {
      let from = bucket.length;
      while (from > 0 && (bucket.slots[from - 1] as number) >= first) from--;
      if (from === bucket.length) continue;
      for (let end = this.#load(bucket, from); from < bucket.length; from++, end += ROW_BYTES)
        this.#scan(end, end, found, (bucket.slots[from] as number) - first);
      yield;
    }
    return (index) => this.#keysOf(found, index);
  }

  /** Copies what searches from this position on will read of a bucket, and gives the position's address. */
  #load({ slots, length }: Bucket, position: number): number {
    const start = Math.max(0, position - this.#mostRead);
    this.#words.set(slots.subarray(start, length), this.#list / 4);
    this.#kernels.gather(this.#list, this.#list + 4 * (length - start), this.#rows, this.#gathered);
    return this.#gathered + ROW_BYTES * (position - start);
  }

  #scan(end: number, row: number, found: Shortlists, query: number): void {
    const start = Math.max(this.#gathered, end - ROW_BYTES * this.#mostRead);
    for (let at = start; (found.bounds[query] as number) > 0; at += ROW_BYTES) {
      at = this.#kernels.scan(at, end, row, found.bounds[query] as number);
      if (at === end) return;
      found.offer(query, this.#words[(at + SLOT) >> 2] as number, this.#words[DISTANCE / 4] as number);
    }
  }

  #rowOf(slot: number): number {
    return this.#rows + slot * ROW_BYTES;
  }

  #keysOf(found: Shortlists, query: number): Key[] {
    return found.slotsOf(query).map((slot) => this.#keys[slot] as Key);
  }
}
