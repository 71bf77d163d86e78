import type { Size } from '../../program/buffers';
import type { Placed } from '../call';
import { pixelBytes, roundUp, type StoredMap } from '../layers';
import { CACHE_LINE } from '../memory';

export interface Range {
  start: number;
  end: number;
}

export const rowBytes = (map: StoredMap, width: number): number => (width + 2 * map.border) * pixelBytes(map);

/** Gives out memory, lowest address first, so that a map takes the place of one that is still in cache. */
export class Arena {
  readonly #taken = new Map<StoredMap, Range>();
  readonly #start: number;
  end: number;

  constructor(start: number) {
    this.#start = start;
    this.end = start;
  }

  take(map: StoredMap, bytes: number): number {
    let start = this.#start;
    for (const other of [...this.#taken.values()].sort((a, b) => a.start - b.start)) {
      if (start + bytes <= other.start) break;
      start = other.end;
    }
    const end = start + roundUp(bytes, CACHE_LINE);
    this.#taken.set(map, { start, end });
    this.end = Math.max(this.end, end);
    return start;
  }

  place(map: StoredMap, [height, width]: Size, batch: number): Placed {
    const row = rowBytes(map, width);
    const image = (height + 2 * map.border) * row;
    return { at: this.take(map, batch * image) + map.border * (row + pixelBytes(map)), row, image, height, width };
  }

  release(map: StoredMap): void {
    this.#taken.delete(map);
  }
}
