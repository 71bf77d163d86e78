import type { Image } from '@inferloom/core';
import { createImage, wordsOf } from './image';

export interface Point {
  x: number;
  y: number;
}

/** Takes (x, y) to (ax + by + c, dx + ey + f). Whole coordinates are the centres of pixels. */
export type Affine = [a: number, b: number, c: number, d: number, e: number, f: number];

export function invertAffine([a, b, c, d, e, f]: Affine): Affine | undefined {
  const inverse = [e, -b, b * f - c * e, -d, a, c * d - a * f].map((value) => value / (a * e - b * d));
  return inverse.every(Number.isFinite) ? (inverse as Affine) : undefined;
}

/** The rotation, uniform scale and shift that take some points nearest to others, by least squares. */
export function fitSimilarity(from: readonly Point[], to: readonly Point[]): Affine {
  const centreOf = (points: readonly Point[]): Point => ({
    x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
    y: points.reduce((sum, { y }) => sum + y, 0) / points.length,
  });
  const [source, target] = [centreOf(from), centreOf(to)];
  let [along, across, spread] = [0, 0, 0];
  for (const [index, point] of from.entries()) {
    const [x, y] = [point.x - source.x, point.y - source.y];
    const [u, v] = [(to[index] as Point).x - target.x, (to[index] as Point).y - target.y];
    along += x * u + y * v;
    across += x * v - y * u;
    spread += x * x + y * y;
  }
  const [cos, sin] = [along / spread, across / spread];
  return [cos, -sin, target.x - cos * source.x + sin * source.y, sin, cos, target.y - sin * source.x - cos * source.y];
}

/** Bilinear and black outside, as OpenCV's `warpAffine`. `toSource` maps the result onto the image. */
export function warpImage(image: Image, toSource: Affine, width: number, height: number): Image {
  const [a, b, c, d, e, f] = toSource;
  const result = createImage(width, height);
  const { data } = result;
  const source = wordsOf(image);
  const { width: columns, height: rows } = image;
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++, to += 4) {
      data[to + 3] = 255;
      const u = a * x + b * y + c;
      const v = d * x + e * y + f;
      if (!(u > -1 && v > -1 && u < columns && v < rows)) continue;
      const left = ((u + 1) | 0) - 1;
      const top = ((v + 1) | 0) - 1;
      const at = top * columns + left;
      const hasRight = left + 1 < columns;
      const hasBelow = top + 1 < rows;
      const p00 = top >= 0 && left >= 0 ? (source[at] as number) : 0;
      const p01 = top >= 0 && hasRight ? (source[at + 1] as number) : 0;
      const p10 = hasBelow && left >= 0 ? (source[at + columns] as number) : 0;
      const p11 = hasBelow && hasRight ? (source[at + columns + 1] as number) : 0;
      const w11 = (u - left) * (v - top);
      const w01 = u - left - w11;
      const w10 = v - top - w11;
      const w00 = 1 - w01 - w10 - w11;
      for (let channel = 0, shift = 0; channel < 3; channel++, shift += 8) {
        const upper = ((p00 >> shift) & 255) * w00 + ((p01 >> shift) & 255) * w01;
        data[to + channel] = (upper + ((p10 >> shift) & 255) * w10 + ((p11 >> shift) & 255) * w11 + 0.5) | 0;
      }
    }
  }
  return result;
}
