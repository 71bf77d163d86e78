import type { Point } from '../pixels/warp';
import { blank, type Raster, type Size } from './raster';

/** Three rows of three, which take a pixel of the result to its place in the source. */
export type Projection = [number, number, number, number, number, number, number, number, number];

/** As OpenCV's warps: bilinear, and black outside. `to` must start black. */
export function project(
  from: Raster,
  [a, b, c, d, e, f, g, h, i]: Projection,
  to = blank(from, from.channels),
): Raster {
  const { width, height, channels, data } = from;
  const sample = (x: number, y: number, channel: number): number =>
    x >= 0 && y >= 0 && x < width && y < height
      ? (data[from.start + x * from.column + y * from.row + channel * from.plane] as number)
      : 0;
  for (let y = 0; y < to.height; y++) {
    for (let x = 0, write = to.start + y * to.row; x < to.width; x++, write += to.column) {
      const depth = g * x + h * y + i;
      const sourceX = (a * x + b * y + c) / depth;
      const sourceY = (d * x + e * y + f) / depth;
      // A projection can also send a pixel to infinity.
      if (!(sourceX > -1 && sourceY > -1 && sourceX < width && sourceY < height)) continue;
      const left = Math.floor(sourceX);
      const top = Math.floor(sourceY);
      const u = sourceX - left;
      const v = sourceY - top;
      for (let channel = 0; channel < channels; channel++) {
        const upper = sample(left, top, channel) * (1 - u) + sample(left + 1, top, channel) * u;
        const lower = sample(left, top + 1, channel) * (1 - u) + sample(left + 1, top + 1, channel) * u;
        to.data[write + channel * to.plane] = upper * (1 - v) + lower * v;
      }
    }
  }
  return to;
}

/** Turns an image anticlockwise about a point, and enlarges it. */
export function rotation(x: number, y: number, radians: number, scale = 1): Projection {
  const [cos, sin] = [Math.cos(radians) / scale, Math.sin(radians) / scale];
  return [cos, -sin, x - cos * x + sin * y, sin, cos, y - sin * x - cos * y, 0, 0, 1];
}

/** Top left, top right, bottom left and bottom right. */
export type Quadrilateral = [Point, Point, Point, Point];

export const cornersOf = ({ width, height }: Size): Quadrilateral => [
  { x: 0, y: 0 },
  { x: width, y: 0 },
  { x: 0, y: height },
  { x: width, y: height },
];

function fromUnitSquare([first, right, below, last]: Quadrilateral): Projection {
  const [skewX, skewY] = [first.x - right.x + last.x - below.x, first.y - right.y + last.y - below.y];
  const determinant = (right.x - last.x) * (below.y - last.y) - (below.x - last.x) * (right.y - last.y);
  const g = (skewX * (below.y - last.y) - skewY * (below.x - last.x)) / determinant;
  const h = (skewY * (right.x - last.x) - skewX * (right.y - last.y)) / determinant;
  const row = (axis: keyof Point) => [
    right[axis] * (1 + g) - first[axis],
    below[axis] * (1 + h) - first[axis],
    first[axis],
  ];
  return [...row('x'), ...row('y'), g, h, 1] as Projection;
}

/** The inverse but for a factor, which a projection ignores. */
const adjugate = ([a, b, c, d, e, f, g, h, i]: Projection): Projection => [
  ...([e * i - f * h, c * h - b * i, b * f - c * e] as const),
  ...([f * g - d * i, a * i - c * g, c * d - a * f] as const),
  ...([d * h - e * g, b * g - a * h, a * e - b * d] as const),
];

/** The projection that takes four points to four others. No three of either may be on a line. */
export function homography(from: Quadrilateral, to: Quadrilateral): Projection {
  const [outer, inner] = [fromUnitSquare(to), adjugate(fromUnitSquare(from))];
  const term = (at: number, k: number): number =>
    (outer[at - (at % 3) + k] as number) * (inner[3 * k + (at % 3)] as number);
  return outer.map((_, at) => term(at, 0) + term(at, 1) + term(at, 2)) as Projection;
}

export function projectPoint({ x, y }: Point, [a, b, c, d, e, f, g, h, i]: Projection): Point {
  const depth = g * x + h * y + i;
  return { x: (a * x + b * y + c) / depth, y: (d * x + e * y + f) / depth };
}

/** Moves an image's corners, clockwise from the top left, by these distances in x and y. */
export function perspective(size: Size, shifts: number[]): Projection {
  const corners = cornersOf(size);
  const moved = corners.map(({ x, y }, index) => {
    const at = [0, 2, 6, 4][index] as number;
    return { x: x + (shifts[at] ?? 0), y: y + (shifts[at + 1] ?? 0) };
  });
  return homography(moved as Quadrilateral, corners);
}
