import { MAX_PAGES, PAGE_BYTES } from '@inferloom/compiler/wasm/memory';
import { BLOCK, createScan, ERROR, FLOOR, NUMBERS, QUERY, SCALE } from './scan';
import { dot } from './similarity';

/** Keeps every address a positive 32-bit integer. */
const MAX_BYTES = (MAX_PAGES - 1) * PAGE_BYTES;
/** What a query's length is scaled to. No sum of products then passes 32 bits. */
const QUERY_LENGTH = 32_767;

/**
 * Vectors rounded to 8 bits, each with a bound on what that changes. A scan reads a quarter of the bytes of the floats,
 * and rules out nearly all rows without ever ruling out the best.
 */
export class RoundedRows {
  readonly #wasm = createScan();
  readonly #stride: number;
  readonly #start: number;
  #view = new DataView(this.#wasm.memory.buffer);
  #queryLength = 1;

  constructor(dimensions: number) {
    const padded = Math.ceil(dimensions / BLOCK) * BLOCK;
    this.#stride = NUMBERS + padded;
    this.#start = QUERY + 2 * padded;
  }

  /** The most rows that there can be. */
  get capacity(): number {
    return Math.floor((MAX_BYTES - this.#start) / this.#stride);
  }

  reserve(rows: number): void {
    const { memory } = this.#wasm;
    const [held, needed] = [this.#view.byteLength, this.#addressOf(rows)];
    if (needed <= held) return;
    memory.grow(Math.ceil((Math.min(needed + held / 4, MAX_BYTES) - held) / PAGE_BYTES));
    this.#view = new DataView(memory.buffer);
  }

  set(row: number, vector: Float32Array): void {
    const [view, at] = [this.#view, this.#addressOf(row)];
    let [largest, lost] = [0, 0];
    for (let i = 0; i < vector.length; i++) largest = Math.max(largest, Math.abs(vector[i] as number));
    const step = largest / 127 || 1;
    for (let i = 0; i < vector.length; i++) {
      const rounded = Math.floor((vector[i] as number) / step + 0.5);
      view.setInt8(at + NUMBERS + i, rounded);
      lost += ((vector[i] as number) - rounded * step) ** 2;
    }
    // By Cauchy and Schwarz. The second term is for the query's rounding, twice over, which covers the floats' too.
    const error = Math.sqrt(lost) + Math.sqrt(dot(vector, vector) * vector.length) / QUERY_LENGTH;
    view.setFloat32(at + SCALE, step / QUERY_LENGTH, true);
    view.setFloat32(at + ERROR, error, true);
  }

  /** Leaves zeros behind. */
  move(from: number, to: number): void {
    const [start, end] = [this.#addressOf(from), this.#addressOf(from + 1)];
    new Uint8Array(this.#view.buffer).copyWithin(this.#addressOf(to), start, end).fill(0, start, end);
  }

  setQuery(query: Float32Array): void {
    this.#queryLength = Math.sqrt(dot(query, query)) || 1;
    for (let i = 0; i < query.length; i++)
      this.#view.setInt16(QUERY + 2 * i, Math.round(((query[i] as number) * QUERY_LENGTH) / this.#queryLength), true);
  }

  /** The first row from `row` on whose dot product with the query may be over the floor, or `end` if there is none. */
  next(row: number, end: number, floor: number): number {
    if (row >= end) return end;
    this.#view.setFloat32(FLOOR, floor / this.#queryLength, true);
    const found = this.#wasm.scan(this.#addressOf(row), this.#addressOf(end), this.#stride);
    return found === 0 ? end : (found - this.#start) / this.#stride;
  }

  /** The least and the most that the row's dot product with the query can be. */
  boundsOf(row: number): [number, number] {
    const [view, at] = [this.#view, this.#addressOf(row)];
    let sum = 0;
    for (let i = 0; i < this.#stride - NUMBERS; i++)
      sum += view.getInt8(at + NUMBERS + i) * view.getInt16(QUERY + 2 * i, true);
    const [score, error] = [sum * view.getFloat32(at + SCALE, true), view.getFloat32(at + ERROR, true)];
    return [(score - error) * this.#queryLength, (score + error) * this.#queryLength];
  }

  #addressOf(row: number): number {
    return this.#start + row * this.#stride;
  }
}
