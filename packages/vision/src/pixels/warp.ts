import type { Image } from '@inferloom/core';
import { createImage, OPAQUE, wordsOf } from './image';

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

/** Positions between pixels are whole numbers with this many bits, so that a blend fits in 32. */
const BITS = 11;
const ONE = 1 << BITS;

function blend(p00: number, p01: number, p10: number, p11: number, across: number, down: number): number {
  const upper = (p00 << BITS) + Math.imul(p01 - p00, across);
  const lower = (p10 << BITS) + Math.imul(p11 - p10, across);
  return ((upper << BITS) + Math.imul(lower - upper, down) + (1 << (2 * BITS - 1))) >> (2 * BITS);
}

/** Bilinear and black outside, as OpenCV's `warpAffine`. `toSource` maps the result onto the image. */
export function warpImage(image: Image, toSource: Affine, width: number, height: number): Image {
  const result = createImage(width, height);
  const [source, target] = [wordsOf(image), wordsOf(result).fill(OPAQUE)];
  for (let y = 0; y < height; y++) warpRow(source, image.width, image.height, toSource, y, target, width);
  return result;
}

function warpRow(
  source: Int32Array,
  columns: number,
  rows: number,
  toSource: Affine,
  y: number,
  target: Int32Array,
  width: number,
): void {
  const [a, b, c, d, e, f] = toSource;
  for (let x = 0; x < width; x++) {
    // One more than the position, so that truncating rounds down.
    const u = a * x + (b * y + c + 1);
    const v = d * x + (e * y + f + 1);
    if (!(u > 0 && v > 0 && u < columns + 1 && v < rows + 1)) continue;
    const right = u | 0;
    const below = v | 0;
    const across = ((u - right) * ONE + 0.5) | 0;
    const down = ((v - below) * ONE + 0.5) | 0;
    const at = below * columns + right;
    const p00 = below > 0 && right > 0 ? (source[at - columns - 1] as number) : 0;
    const p01 = below > 0 && right < columns ? (source[at - columns] as number) : 0;
    const p10 = below < rows && right > 0 ? (source[at - 1] as number) : 0;
    const p11 = below < rows && right < columns ? (source[at] as number) : 0;
    const red = blend(p00 & 255, p01 & 255, p10 & 255, p11 & 255, across, down);
    const green = blend((p00 >> 8) & 255, (p01 >> 8) & 255, (p10 >> 8) & 255, (p11 >> 8) & 255, across, down);
    const blue = blend((p00 >> 16) & 255, (p01 >> 16) & 255, (p10 >> 16) & 255, (p11 >> 16) & 255, across, down);
    target[y * width + x] = red | (green << 8) | (blue << 16) | OPAQUE;
  }
}
