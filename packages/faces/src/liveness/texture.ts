import type { Image } from '@inferloom/core';

/** A crop's detail of one size, with its lighting and contrast taken out. Gives the value at any position. */
export type Texture = (x: number, y: number) => number;

/** Two passes of a box blur along each axis, which is near enough to a Gaussian. */
function blur(values: Float32Array, side: number, radius: number): Float32Array {
  const sums = new Float64Array(side + 1);
  let from = values;
  for (let pass = 0; pass < 4; pass++) {
    const to = new Float32Array(from.length);
    for (let y = 0; y < side; y++) {
      for (let x = 0; x < side; x++) sums[x + 1] = (sums[x] as number) + (from[y * side + x] as number);
      for (let x = 0; x < side; x++) {
        const first = Math.max(0, x - radius);
        const end = Math.min(side, x + radius + 1);
        // Each pass transposes, so the next runs along the other axis.
        to[x * side + y] = ((sums[end] as number) - (sums[first] as number)) / (end - first);
      }
    }
    from = to;
  }
  return from;
}

/** In grey levels. Fainter detail is not raised to full contrast, since it is mostly noise. */
const NOISE = 8;

export function textureOf({ data, width: side }: Image, radius: number): Texture {
  // Green is the sharpest channel of a camera.
  const grey = new Float32Array(side * side).map((_, at) => data[4 * at + 1] as number);
  const around = blur(grey, side, 2 * radius + 2);
  const detail = blur(grey, side, radius).map((value, at) => value - (around[at] as number));
  const power = blur(
    detail.map((value) => value * value),
    side,
    2 * radius + 4,
  );
  const values = detail.map((value, at) => value / Math.sqrt((power[at] as number) + NOISE ** 2));
  const within = (position: number): number => Math.max(0, Math.min(side - 1.001, position));
  const between = (at: number, part: number): number =>
    (values[at] as number) * (1 - part) + (values[at + 1] as number) * part;
  return (anyX, anyY) => {
    const x = within(anyX);
    const y = within(anyY);
    const at = Math.floor(y) * side + Math.floor(x);
    const right = x - Math.floor(x);
    const down = y - Math.floor(y);
    return between(at, right) * (1 - down) + between(at + side, right) * down;
  };
}
