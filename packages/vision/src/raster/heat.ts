import { createImage, type Image } from '@inferloom/core';
import { getOrInsert } from '@inferloom/core/collections';
import type { Point } from '../pixels/warp';
import type { Size } from './raster';

/** Every fifth level of Google's Turbo colour map (Apache-2.0). Interpolating them is within one of the whole table. */
const TURBO =
  '30123b36215f3b2f803f3e9c424bb54559cb4666dd4773eb4680f6458cfd4099ff38a5fb2fb2f427bee91fc9dd1ad4d018ddc21ae4b6' +
  '22ebaa2ff19b3ff68a52fa7a65fd6979fe598bff4b9cfe40a9fb39b7f735c3f134d0ea34dbe236e5d938eecf3af5c53afaba39fdae35' +
  'fea130fe932afc8423f9751df46617ef5811e84b0ce14109d83706ce2d04c32503b71d02a916019b0f018b09027a0403';

function turboTable(): Uint8ClampedArray {
  const known = (TURBO.match(/../g) ?? []).map((digits) => Number.parseInt(digits, 16));
  return new Uint8ClampedArray(256 * 3).map((_, at) => {
    const [place, channel] = [Math.floor(at / 3) / 5, at % 3];
    const [low = 0, high = 0] = [Math.floor, Math.ceil].map((round) => known[round(place) * 3 + channel]);
    return low + (high - low) * (place % 1);
  });
}

/**
 * Adds a Gaussian around each point, which is in whole pixels. It reaches four deviations. The points of a row are
 * summed into one line first, so a point costs one line, and the rest no more than a blur of the picture.
 */
export function addHeat(heat: Float32Array, { width, height }: Size, points: Point[], deviation: number): void {
  const reach = 4 * deviation;
  const bell = Float32Array.from({ length: 2 * reach + 1 }, (_, at) =>
    Math.exp(-(((at - reach) / deviation) ** 2) / 2),
  );
  const rows = new Map<number, number[]>();
  for (const { x, y } of points) getOrInsert(rows, y, () => []).push(x);
  const line = new Float32Array(width);
  for (const [row, columns] of rows) {
    let [left, right] = [width, 0];
    for (const column of columns) {
      const [from, to] = [Math.max(0, column - reach), Math.min(width, column + reach + 1)];
      for (let x = from; x < to; x++) line[x] = (line[x] as number) + (bell[x - column + reach] as number);
      if (from < to) [left, right] = [Math.min(left, from), Math.max(right, to)];
    }
    for (let y = Math.max(0, row - reach); y <= Math.min(height - 1, row + reach); y++) {
      const weight = bell[y - row + reach] as number;
      for (let x = left, at = y * width + left; x < right; x++, at++)
        heat[at] = (heat[at] as number) + weight * (line[x] as number);
    }
    line.fill(0, left, right);
  }
}

/** From dark blue for no heat to dark red for the most. */
export function colourHeat(heat: Float32Array, { width, height }: Size): Image {
  const [image, table] = [createImage(width, height), turboTable()];
  const most = heat.reduce((highest, value) => Math.max(highest, value), 0) || 1;
  image.data.fill(255);
  for (let at = 0; at < heat.length; at++) {
    const level = Math.round(((heat[at] as number) / most) * 255);
    for (let channel = 0; channel < 3; channel++) image.data[at * 4 + channel] = table[level * 3 + channel] as number;
  }
  return image;
}
