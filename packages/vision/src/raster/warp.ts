import { blank, type Raster, type Size } from './raster';

/** Three rows of three, which take a pixel of the result to its place in the source. */
export type Projection = [number, number, number, number, number, number, number, number, number];

/** As OpenCV's warps: bilinear, and black outside. */
export function project(from: Raster, [a, b, c, d, e, f, g, h, i]: Projection): Raster {
  const { width, height, channels, data } = from;
  const to = blank(from, channels);
  const sample = (x: number, y: number, channel: number): number =>
    x >= 0 && y >= 0 && x < width && y < height
      ? (data[from.start + x * from.column + y * from.row + channel * from.plane] as number)
      : 0;
  for (let y = 0, write = 0; y < height; y++) {
    for (let x = 0; x < width; x++, write += channels) {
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
        to.data[write + channel] = upper * (1 - v) + lower * v;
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

type Corners = [number, number, number, number, number, number, number, number];

/** Moves an image's corners, clockwise from the top left, by these distances in x and y. */
export function perspective({ width, height }: Size, shifts: number[]): Projection {
  const corners = [0, 0, width, 0, width, height, 0, height].map((place, index) => place + (shifts[index] ?? 0));
  const [x0, y0, x1, y1, x2, y2, x3, y3] = corners as Corners;
  // The projection of the unit square onto the corners, whose adjugate then leads back.
  const [skewX, skewY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const determinant = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (skewX * (y3 - y2) - skewY * (x3 - x2)) / determinant;
  const h = (skewY * (x1 - x2) - skewX * (y1 - y2)) / determinant;
  const [a, b, d, e] = [x1 - x0 + g * x1, x3 - x0 + h * x3, y1 - y0 + g * y1, y3 - y0 + h * y3];
  const across = [e - y0 * h, x0 * h - b, b * y0 - x0 * e].map((term) => term * width);
  const down = [y0 * g - d, a - x0 * g, x0 * d - a * y0].map((term) => term * height);
  return [...across, ...down, d * h - e * g, b * g - a * h, a * e - b * d] as Projection;
}
