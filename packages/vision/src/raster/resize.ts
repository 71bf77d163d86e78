// OpenCV's default resize: bilinear, with no antialiasing. It rounds floats and bytes differently, so each has a loop over
// the same taps. `resizeImage` rounds as Pillow does, and may be one level away.
import { createImage, type Image, OPAQUE, wordsOf } from '@inferloom/core';
import type { Box } from '../pixels/image';
import { copy, type Raster } from './raster';

/** On bytes, OpenCV's weights are whole numbers of 11 bits. */
const ONE = 2048;

/** For each target pixel along an axis: the offsets of its two neighbours, and the weight of the second. */
interface Taps {
  near: Int32Array;
  far: Int32Array;
  weights: Float32Array;
}

function tapsOf([start, from]: [number, number], limit: number, stride: number, to: number, isBytes: boolean): Taps {
  const [near, far, weights] = [new Int32Array(to), new Int32Array(to), new Float32Array(to)];
  const clamp = (place: number, length: number): number => Math.min(Math.max(place, 0), length - 1);
  const offsetOf = (place: number): number => Math.trunc(clamp(start + clamp(place, from), limit)) * stride;
  for (let i = 0; i < to; i++) {
    const position = isBytes ? Math.fround((i + 0.5) * (from / to) - 0.5) : clamp(((i + 0.5) * from) / to - 0.5, from);
    const weight = position - Math.floor(position);
    near[i] = offsetOf(Math.floor(position));
    far[i] = offsetOf(Math.ceil(position));
    weights[i] = isBytes ? Math.round(weight * ONE) : weight;
  }
  return { near, far, weights };
}

/** Fills `to`, and gives it back. */
export function resize(from: Raster, to: Raster): Raster {
  if (from.width === to.width && from.height === to.height) {
    copy(from, to);
    return to;
  }
  const { near: lefts, far: rights, weights } = tapsOf([0, from.width], from.width, from.column, to.width, false);
  const down = tapsOf([0, from.height], from.height, from.row, to.height, false);
  const [source, target] = [from.data, to.data];
  for (let y = 0; y < to.height; y++) {
    const v = down.weights[y] as number;
    for (let channel = 0; channel < from.channels; channel++) {
      const top = from.start + channel * from.plane + (down.near[y] as number);
      const bottom = from.start + channel * from.plane + (down.far[y] as number);
      let write = to.start + y * to.row + channel * to.plane;
      for (let x = 0; x < to.width; x++, write += to.column) {
        const left = lefts[x] as number;
        const right = rights[x] as number;
        const u = weights[x] as number;
        const upper = (source[top + left] as number) * (1 - u) + (source[top + right] as number) * u;
        const lower = (source[bottom + left] as number) * (1 - u) + (source[bottom + right] as number) * u;
        target[write] = upper * (1 - v) + lower * v;
      }
    }
  }
  return to;
}

const toGrey = (pixel: number): number =>
  (((pixel & 255) * 9798 + ((pixel >> 8) & 255) * 19235 + ((pixel >> 16) & 255) * 3735 + 16384) >> 15) * 0x010101;

/** Resizes a window of an image, made grey first if asked. Where the window reaches outside, the edge is repeated. */
export function resizeBytes(image: Image, window: Box, [width, height]: [number, number], grey: boolean): Image {
  const result = createImage(width, height);
  const [source, target] = [wordsOf(image), wordsOf(result)];
  const { near: lefts, far: rights, weights } = tapsOf([window.x, window.width], image.width, 1, width, true);
  const down = tapsOf([window.y, window.height], image.height, image.width, height, true);
  const read = (at: number): number => (grey ? toGrey(source[at] as number) : (source[at] as number));
  for (let y = 0, write = 0; y < height; y++) {
    const top = down.near[y] as number;
    const bottom = down.far[y] as number;
    const v = (down.weights[y] as number) | 0;
    for (let x = 0; x < width; x++) {
      const left = lefts[x] as number;
      const right = rights[x] as number;
      const u = (weights[x] as number) | 0;
      const a = read(top + left);
      const b = read(top + right);
      const c = read(bottom + left);
      const d = read(bottom + right);
      let pixel = OPAQUE;
      for (let shift = 0; shift < 24; shift += 8) {
        const upper = (((a >> shift) & 255) * (ONE - u) + ((b >> shift) & 255) * u) >> 4;
        const lower = (((c >> shift) & 255) * (ONE - u) + ((d >> shift) & 255) * u) >> 4;
        pixel |= ((((upper * (ONE - v)) >> 16) + ((lower * v) >> 16) + 2) >> 2) << shift;
      }
      target[write++] = pixel;
    }
  }
  return result;
}
