import { checkImageSize, createImage, type Image, OPAQUE, type Shader, storageOf, wordsOf } from '@inferloom/core';
import type { Affine } from './affine';

export { type Affine, applyAffine, fitSimilarity, invertAffine, type Point } from './affine';

/** Positions between pixels are whole numbers with this many bits, so every runtime gives the same bytes. */
const BITS = 11;
const ONE = 1 << BITS;

/**
 * A source position is the sum of a term for the column and one for the row, each a pair (u, v).
 * It is one more than the true position, so that whatever touches the image is above zero.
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
    let terms = 1 + 2 * (y / number(0)) * (width + number(0));
    let column = terms + 2 * x;
    let row = terms + 2 * (width + y % number(0));
    let position = vec2i(number(column), number(column + 1)) + vec2i(number(row), number(row + 1));
    let part = position & vec2i(${ONE - 1});
    var corners = array<vec3i, 4>();
    for (var i = 0; i < 4; i++) {
      let spot = (position >> vec2u(${BITS})) - 1 + vec2i(i & 1, i >> 1);
      if (all(spot >= vec2i(0)) && all(spot < vec2i(columns, rows))) { corners[i] = unpack(source[spot.y * columns + spot.x]); }
    }
    let across = (part.x + 4) >> 3;
    let upper = corners[0] * (256 - across) + corners[1] * across;
    let lower = corners[2] * (256 - across) + corners[3] * across;
    results[at] = pack((upper * ${ONE} + (lower - upper) * part.y + ${ONE << 7}) >> vec3u(${BITS + 8}));`,
};

/** Bilinear and black outside, as OpenCV's `warpAffine`. `toSource` maps the result onto the image. */
export const warpImage = (image: Image, toSource: Affine, width: number, height: number): Image =>
  warpTiles(image, [toSource], width, height);

/** Several warps of one size, as one image in which each lies below the last. */
export function warpTiles(image: Image, toSources: Affine[], width: number, height: number): Image {
  checkImageSize(width, height * toSources.length);
  const tiles = toSources.map((toSource) => positionTerms(toSource, width, height));
  const gpu = storageOf(image, 'gpu');
  if (gpu) return gpu.apply(WARP, width, height * tiles.length, [height], ...tiles.flat());
  const result = createImage(width, height * tiles.length);
  const [source, target] = [wordsOf(image), wordsOf(result)];
  for (const [tile, [columnTerms, rowTerms]] of tiles.entries()) {
    for (let y = 0; y < height; y++) {
      const [u, v] = [rowTerms[2 * y] as number, rowTerms[2 * y + 1] as number];
      warpRow(source, image.width, image.height, columnTerms, u, v, target, (tile * height + y) * width);
    }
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
    const at = Math.imul(below, columns) + right;
    let p00 = 0;
    let p01 = 0;
    let p10 = 0;
    let p11 = 0;
    if (right > 0 && below > 0 && right < columns && below < rows) {
      p00 = source[at - columns - 1] as number;
      p01 = source[at - columns] as number;
      p10 = source[at - 1] as number;
      p11 = source[at] as number;
    } else {
      p00 = pixelOrBlack(source, columns, rows, right - 1, below - 1);
      p01 = pixelOrBlack(source, columns, rows, right, below - 1);
      p10 = pixelOrBlack(source, columns, rows, right - 1, below);
      p11 = pixelOrBlack(source, columns, rows, right, below);
    }
    // Across, a fraction of eight bits lets red and blue share one word.
    const across = ((u & (ONE - 1)) + 4) >> 3;
    const down = v & (ONE - 1);
    const upper = (Math.imul(p00 & 0xff00ff, 256 - across) + Math.imul(p01 & 0xff00ff, across)) | 0;
    const lower = (Math.imul(p10 & 0xff00ff, 256 - across) + Math.imul(p11 & 0xff00ff, across)) | 0;
    const upperGreen = (Math.imul(p00 & 0xff00, 256 - across) + Math.imul(p01 & 0xff00, across)) >> 8;
    const lowerGreen = (Math.imul(p10 & 0xff00, 256 - across) + Math.imul(p11 & 0xff00, across)) >> 8;
    const red = blendDown(upper & 0xffff, lower & 0xffff, down);
    const blue = blendDown(upper >>> 16, lower >>> 16, down);
    target[start + x] = red | (blendDown(upperGreen, lowerGreen, down) << 8) | (blue << 16) | OPAQUE;
  }
}

function pixelOrBlack(source: Int32Array, columns: number, rows: number, x: number, y: number): number {
  return x >= 0 && y >= 0 && x < columns && y < rows ? (source[y * columns + x] as number) : 0;
}

function blendDown(upper: number, lower: number, down: number): number {
  return ((upper << BITS) + Math.imul(lower - upper, down) + (ONE << 7)) >> (BITS + 8);
}
