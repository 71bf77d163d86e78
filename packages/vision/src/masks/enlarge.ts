import { checkImageSize } from '@inferloom/core';
import type { Placement } from '../pixels/fit';
import type { Mask } from './mask';

/** Weights have eight fractional bits, so two passes leave sixteen. */
const ONE = 256;

/** For each pixel along a side of the image: the two cells around it, and their weights. Both are 0 where it was cropped off. */
function tapsOf(length: number, cells: number, fitted: number, scale: number, offset: number): Int32Array {
  const taps = new Int32Array(length * 4);
  for (let pixel = 0; pixel < length; pixel++) {
    const place = ((pixel + 0.5) * scale + offset) / fitted;
    if (place < 0 || place > 1) continue;
    const centre = Math.min(cells - 1, Math.max(0, place * cells - 0.5));
    const first = Math.floor(centre);
    const weight = Math.round((centre - first) * ONE);
    taps[pixel * 4] = first;
    taps[pixel * 4 + 1] = Math.min(cells - 1, first + 1);
    taps[pixel * 4 + 2] = ONE - weight;
    taps[pixel * 4 + 3] = weight;
  }
  return taps;
}

function widenRow(levels: Uint8ClampedArray, start: number, taps: Int32Array, row: Int32Array): void {
  for (let x = 0, at = 0; x < row.length; x++, at += 4) {
    row[x] =
      (levels[start + (taps[at] as number)] as number) * (taps[at + 2] as number) +
      (levels[start + (taps[at + 1] as number)] as number) * (taps[at + 3] as number);
  }
}

function blendRows(
  upper: Int32Array,
  above: number,
  lower: Int32Array,
  below: number,
  data: Uint8Array,
  to: number,
): void {
  for (let x = 0; x < upper.length; x++)
    data[to + x] = ((upper[x] as number) * above + (lower[x] as number) * below + 0x8000) >> 16;
}

/** Maps a mask of a fitted image back to the original, bilinearly. */
export function enlargeMask(levels: Uint8ClampedArray, columns: number, rows: number, placement: Placement): Mask {
  const { imageWidth: width, imageHeight: height } = placement;
  checkImageSize(width, height);
  const across = tapsOf(width, columns, placement.width, placement.scaleX, placement.x);
  const down = tapsOf(height, rows, placement.height, placement.scaleY, placement.y);
  const data = new Uint8Array(width * height);
  // Neighbouring rows differ in parity, so each is widened once.
  const widened = [0, 1].map(() => ({ row: -1, values: new Int32Array(width) }));
  const rowAt = (row: number): Int32Array => {
    const slot = widened[row % 2] as (typeof widened)[number];
    if (slot.row !== row) widenRow(levels, row * columns, across, slot.values);
    slot.row = row;
    return slot.values;
  };
  for (let y = 0; y < height; y++) {
    const [upper, lower] = [rowAt(down[y * 4] as number), rowAt(down[y * 4 + 1] as number)];
    blendRows(upper, down[y * 4 + 2] as number, lower, down[y * 4 + 3] as number, data, y * width);
  }
  return { type: 'uint8', shape: [height, width], data };
}
