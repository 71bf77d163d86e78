import { listPairs } from './list-pairs';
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
import { NearestSlots, SLOT_BITS } from './nearest-slots';
import { dot } from './similarity';
import type { Scored } from './vector-table';

/** A search reads a bucket's newest entries, up to this many times the mean. Copies of one vector would fill a few. */
const CROWDING = 2;
/** Two and a half standard deviations of a pair's Hamming distance. */
const MARGIN_BITS = 24;
/** Candidates are compared in full, until this many in a row miss the floor. */
const PATIENCE = 3;
/** The hasher's centre is the mean of about so many vectors. */
const SAMPLE = 4096;

/** A deleted row is farther than any bound. */
const boundFor = (distance: number): number => Math.min(SKETCH_BITS + 1, distance + MARGIN_BITS);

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
  readonly #vectors: (Float32Array | undefined)[] = [];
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
    const sample = expected.filter((_, index) => index % Math.ceil(expected.length / SAMPLE) === 0);
    this.#hasher = new LshHasher(this.#kernels, plan, sample);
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
    this.#vectors.push(vector);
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
    this.#vectors[slot] = undefined;
    this.#words[(this.#rowOf(slot) + PENALTY) / 4] = SKETCH_BITS + 1;
  }

  /** A few of the accepted keys whose dot product reaches the floor, and which are likely the nearest by angle. */
  near(query: Float32Array, floor: number, accept: (key: Key) => boolean): Scored<Key>[] {
    const found = new NearestSlots(1, boundFor(this.#hasher.distanceAt(floor)));
    for (const index of this.#hasher.hash(query)) {
      const bucket = this.#buckets[index] as Bucket;
      this.#scan(this.#load(bucket, bucket.length), SKETCH, found, 0);
    }
    const slots = found.slotsOf(0).filter((slot) => accept(this.#keys[slot] as Key));
    return this.#score(query, slots, floor).map(({ key, score }) => ({ key: this.#keys[key] as Key, score }));
  }

  /**
   * Finds what is near each of the last `count` keys, and lists each such pair under both of its keys. Most pairs reach
   * the floor. Going bucket by bucket keeps the rows in the processor's cache, which is several times as fast as a
   * query for each.
   */
  *nearLast(count: number, floor: number): Generator<void, Map<Key, Key[]>> {
    const first = this.#keys.length - count;
    const distance = this.#hasher.distanceAt(floor);
    const found = new NearestSlots(count, boundFor(distance));
    for (const bucket of this.#buckets) {
      if ((bucket.slots[bucket.length - 1] ?? -1) < first) continue;
      this.#scanFrom(first, bucket, found, distance - MARGIN_BITS, floor);
      yield;
    }
    const pairs: number[] = [];
    for (let query = 0; query < count; query++) {
      // Reading a vector is a cache miss, so only the doubtful candidates are compared.
      const doubtful = found.slotsOf(query, distance);
      const near = this.#score(this.#vectors[first + query] as Float32Array, doubtful, floor).map(({ key }) => key);
      for (const slot of found.slotsOf(query, 0, distance).concat(near)) pairs.push(first + query, slot);
      if (query % 256 === 0) yield;
    }
    return listPairs(pairs, this.#keys as Key[]);
  }

  /** Searches a bucket for each of its slots from `first` on, and closes the lists that are full of `close` ones. */
  #scanFrom(first: number, bucket: Bucket, found: NearestSlots, close: number, floor: number): void {
    if (this.#slots.size < this.#keys.length) this.#dropDeleted(bucket);
    let from = bucket.length;
    while (from > 0 && (bucket.slots[from - 1] as number) >= first) from--;
    for (let end = this.#load(bucket, from); from < bucket.length; from++, end += ROW_BYTES) {
      const slot = bucket.slots[from] as number;
      const query = slot - first;
      if (found.bounds[query] === 0) continue;
      this.#scan(end, end, found, query);
      if ((found.bounds[query] as number) >= close) continue;
      // Where most vectors are alike, all the others have close sketches too, so the sketches cannot decide alone.
      const farthest = this.#vectors[found.farthestOf(query)] as Float32Array;
      if (dot(this.#vectors[slot] as Float32Array, farthest) >= floor) found.bounds[query] = 0;
    }
  }

  #dropDeleted(bucket: Bucket): void {
    let kept = 0;
    for (let at = 0; at < bucket.length; at++) {
      const slot = bucket.slots[at] as number;
      if (this.#vectors[slot] !== undefined) bucket.slots[kept++] = slot;
    }
    bucket.length = kept;
  }

  /** Copies what searches from this position on will read of a bucket, and gives the position's address. */
  #load({ slots, length }: Bucket, position: number): number {
    const start = Math.max(0, position - this.#mostRead);
    this.#words.set(slots.subarray(start, length), this.#list / 4);
    this.#kernels.gather(this.#list, this.#list + 4 * (length - start), this.#rows, this.#gathered);
    return this.#gathered + ROW_BYTES * (position - start);
  }

  #scan(end: number, row: number, found: NearestSlots, query: number): void {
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

  #score(query: Float32Array, slots: number[], floor: number): Scored<number>[] {
    const found: Scored<number>[] = [];
    for (let i = 0, misses = 0; i < slots.length && misses < PATIENCE; i++) {
      const slot = slots[i] as number;
      const score = dot(query, this.#vectors[slot] as Float32Array);
      misses = score < floor ? misses + 1 : 0;
      if (misses === 0) found.push({ key: slot, score });
    }
    return found;
  }
}
