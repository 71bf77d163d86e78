import type { Size } from '../../program/buffers';
import { Arena } from '../../run/arena';
import type { Placed } from '../call';
import { pixelBytes, type StoredMap } from '../layers';
import { CACHE_LINE } from '../memory';

export const rowBytes = (map: StoredMap, width: number): number => (width + 2 * map.border) * pixelBytes(map);

/** Places maps with their borders. */
export class MapArena extends Arena<StoredMap> {
  constructor(start: number) {
    super(start, CACHE_LINE);
  }

  place(map: StoredMap, [height, width]: Size, batch: number): Placed {
    const row = rowBytes(map, width);
    const image = (height + 2 * map.border) * row;
    return { at: this.take(map, batch * image) + map.border * (row + pixelBytes(map)), row, image, height, width };
  }
}
