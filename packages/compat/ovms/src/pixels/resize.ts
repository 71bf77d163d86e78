import { copy, type Raster } from './raster';

/** For each target pixel along an axis: where its two neighbours are, and the weight of the second. */
function tapsOf(from: number, to: number, stride: number): [near: Int32Array, far: Int32Array, weights: Float32Array] {
  const [near, far, weights] = [new Int32Array(to), new Int32Array(to), new Float32Array(to)];
  for (let i = 0; i < to; i++) {
    const position = Math.min(Math.max(((i + 0.5) * from) / to - 0.5, 0), from - 1);
    near[i] = Math.floor(position) * stride;
    far[i] = Math.ceil(position) * stride;
    weights[i] = position - Math.floor(position);
  }
  return [near, far, weights];
}

/** OpenCV's default resize: bilinear, with no antialiasing. It fills `to`, and gives it back. */
export function resize(from: Raster, to: Raster): Raster {
  if (from.width === to.width && from.height === to.height) {
    copy(from, to);
    return to;
  }
  const [lefts, rights, across] = tapsOf(from.width, to.width, from.column);
  const [tops, bottoms, down] = tapsOf(from.height, to.height, from.row);
  const [source, target] = [from.data, to.data];
  for (let y = 0; y < to.height; y++) {
    const v = down[y] as number;
    for (let channel = 0; channel < from.channels; channel++) {
      const top = from.start + channel * from.plane + (tops[y] as number);
      const bottom = from.start + channel * from.plane + (bottoms[y] as number);
      let write = to.start + y * to.row + channel * to.plane;
      for (let x = 0; x < to.width; x++, write += to.column) {
        const left = lefts[x] as number;
        const right = rights[x] as number;
        const u = across[x] as number;
        const upper = (source[top + left] as number) * (1 - u) + (source[top + right] as number) * u;
        const lower = (source[bottom + left] as number) * (1 - u) + (source[bottom + right] as number) * u;
        target[write] = upper * (1 - v) + lower * v;
      }
    }
  }
  return to;
}
