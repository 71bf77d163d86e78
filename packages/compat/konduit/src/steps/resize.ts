import {
  count,
  createImage,
  defineStep,
  described,
  type Image,
  OPAQUE,
  options,
  withDefault,
  wordsOf,
} from '@inferloom/core';
import { BOX } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import * as z from 'zod/mini';

/** OpenCV's weights have 11 bits. */
const ONE = 2048;

/** For each target pixel along an axis: its two neighbours, and the weight of the second. */
function tapsOf(start: number, from: number, to: number, limit: number): Int32Array {
  const taps = new Int32Array(3 * to);
  const inside = (place: number): number =>
    Math.min(Math.max(start + Math.min(Math.max(place, 0), from - 1), 0), limit - 1);
  for (let i = 0; i < to; i++) {
    const position = Math.fround((i + 0.5) * (from / to) - 0.5);
    const near = Math.floor(position);
    taps.set([inside(near), inside(near + 1), Math.round((position - near) * ONE)], 3 * i);
  }
  return taps;
}

const toGrey = (pixel: number): number =>
  (((pixel & 255) * 9798 + ((pixel >> 8) & 255) * 19235 + ((pixel >> 16) & 255) * 3735 + 16384) >> 15) * 0x010101;

function resizeWindow(image: Image, box: Box, [width, height]: [number, number], grey: boolean): Image {
  const result = createImage(width, height);
  const [source, target] = [wordsOf(image), wordsOf(result)];
  const [across, down] = [
    tapsOf(box.x, box.width, width, image.width),
    tapsOf(box.y, box.height, height, image.height),
  ];
  const read = (at: number): number => (grey ? toGrey(source[at] as number) : (source[at] as number));
  for (let y = 0, write = 0; y < height; y++) {
    const top = (down[3 * y] as number) * image.width;
    const bottom = (down[3 * y + 1] as number) * image.width;
    const v = down[3 * y + 2] as number;
    for (let x = 0; x < 3 * width; x += 3) {
      const left = across[x] as number;
      const right = across[x + 1] as number;
      const u = across[x + 2] as number;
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

export const resize = defineStep({
  name: 'konduit.resize',
  description:
    "A bilinear resize of a picture, or of a box in it, in OpenCV's own integer arithmetic. `image.resize` may be one level away from that, which shows in a small network's scores.",
  options: options({
    size: described('`[width, height]`.', z.tuple([count, count])),
    grey: withDefault('Makes it grey first.', z.boolean(), false),
  }),
  inputs: { image: 'image', 'box?': BOX },
  outputs: { image: 'image' },
  run: ({ image, box = { x: 0, y: 0, width: image.width, height: image.height } }, { options: { size, grey } }) => ({
    image: resizeWindow(image, box, size, grey),
  }),
});
