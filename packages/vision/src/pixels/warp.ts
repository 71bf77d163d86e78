import type { Image } from '@inferloom/core';
import { checkImageSize, createImage, OPAQUE, wordsOf } from './image';
import { onGpu, type Shader } from './resident';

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

/**
 * A source position is the sum of a term for the column and one for the row, each a pair (u, v).
 * It is one more than the true position, so that whatever touches the picture is above zero.
 */
function positionTerms([a, b, c, d, e, f]: Affine, width: number, height: number): [Int32Array, Int32Array] {
  const fixed = (value: number): number => Math.min(2 ** 30 - 1, Math.max(-(2 ** 30), Math.round(value * ONE)));
  const [columns, rows] = [new Int32Array(2 * width), new Int32Array(2 * height)];
  for (let x = 0; x < width; x++) {
    columns[2 * x] = fixed(a * x);
    columns[2 * x + 1] = fixed(d * x);
  }
  for (let y = 0; y < height; y++) {
    rows[2 * y] = fixed(b * y + c + 1);
    rows[2 * y + 1] = fixed(e * y + f + 1);
  }
  return [columns, rows];
}

const WARP: Shader = {
  body: /* wgsl */ `
    let position = vec2i(number(2 * x), number(2 * x + 1)) + vec2i(number(2 * (width + y)), number(2 * (width + y) + 1));
    let part = position & vec2i(${ONE - 1});
    var corners = array<vec3i, 4>();
    for (var i = 0; i < 4; i++) {
      let spot = (position >> vec2u(${BITS})) - 1 + vec2i(i & 1, i >> 1);
      if (all(spot >= vec2i(0)) && all(spot < vec2i(columns, rows))) { corners[i] = unpack(source[spot.y * columns + spot.x]); }
    }
    let upper = corners[0] * ${ONE} + (corners[1] - corners[0]) * part.x;
    let lower = corners[2] * ${ONE} + (corners[3] - corners[2]) * part.x;
    results[at] = pack((upper * ${ONE} + (lower - upper) * part.y + ${1 << (2 * BITS - 1)}) >> vec3u(${2 * BITS}));`,
};

/** Bilinear and black outside, as OpenCV's `warpAffine`. `toSource` maps the result onto the image. */
export function warpImage(image: Image, toSource: Affine, width: number, height: number): Image {
  checkImageSize(width, height);
  const [columnTerms, rowTerms] = positionTerms(toSource, width, height);
  const gpu = onGpu(image);
  if (gpu) return gpu.apply(WARP, width, height, columnTerms, rowTerms);
  const result = createImage(width, height);
  const [source, target] = [wordsOf(image), wordsOf(result).fill(OPAQUE)];
  for (let y = 0; y < height; y++) {
    warpRow(
      source,
      image.width,
      image.height,
      columnTerms,
      rowTerms[2 * y] as number,
      rowTerms[2 * y + 1] as number,
      target,
      y * width,
    );
  }
  return result;
}

function warpRow(
  source: Int32Array,
  columns: number,
  rows: number,
  terms: Int32Array,
  rowU: number,
  rowV: number,
  target: Int32Array,
  start: number,
): void {
  for (let x = 0, width = terms.length >> 1; x < width; x++) {
    const u = ((terms[2 * x] as number) + rowU) | 0;
    const v = ((terms[2 * x + 1] as number) + rowV) | 0;
    const right = u >> BITS;
    const below = v >> BITS;
    if (right < 0 || below < 0 || right > columns || below > rows) continue;
    const across = u & (ONE - 1);
    const down = v & (ONE - 1);
    const at = Math.imul(below, columns) + right;
    const p00 = below > 0 && right > 0 ? (source[at - columns - 1] as number) : 0;
    const p01 = below > 0 && right < columns ? (source[at - columns] as number) : 0;
    const p10 = below < rows && right > 0 ? (source[at - 1] as number) : 0;
    const p11 = below < rows && right < columns ? (source[at] as number) : 0;
    const red = blend(p00 & 255, p01 & 255, p10 & 255, p11 & 255, across, down);
    const green = blend((p00 >> 8) & 255, (p01 >> 8) & 255, (p10 >> 8) & 255, (p11 >> 8) & 255, across, down);
    const blue = blend((p00 >> 16) & 255, (p01 >> 16) & 255, (p10 >> 16) & 255, (p11 >> 16) & 255, across, down);
    target[start + x] = red | (green << 8) | (blue << 16) | OPAQUE;
  }
}
