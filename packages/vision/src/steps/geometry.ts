import { defineStep, described, drop, options, withDefault } from '@inferloom/core';
import * as z from 'zod/mini';
import { BOX, clipBox, widenBox } from '../boxes/box';
import { fitImage, PLACEMENT, reductionToFit } from '../pixels/fit';
import { cropImage } from '../pixels/image';
import { type Affine, invertAffine, warpImage } from '../pixels/warp';
import { fitOptions, sizeSchema, toSize } from './options';

const size = described('One side, or `[width, height]`.', sizeSchema);

export const resize = defineStep({
  name: 'image.resize',
  description: 'Brings a picture to a size.',
  options: options({ size, ...fitOptions }),
  inputs: { image: 'image' },
  outputs: { image: 'image', placement: PLACEMENT },
  load: ({ options: given }) => ({
    ...given,
    size: toSize(given.size),
    resize: given.resize ?? 'stretch',
    filter: given.filter ?? 'bilinear',
  }),
  images: { gpu: true, maxReduction: (image, { state: fit }) => reductionToFit(image, fit) },
  run: ({ image }, { state: fit }) => fitImage(image, fit),
  shapes: (_, { size: [width, height] }) => ({ image: { type: 'uint8', shape: [height, width, 3] } }),
});

export const crop = defineStep({
  name: 'image.crop',
  description:
    'Cuts out a box, rounded to whole pixels and clipped to the picture. An item whose box has nothing in it is dropped.',
  options: options({
    margin: withDefault("Widens each side by this share of the box's size.", z.number().check(z.gte(0)), 0),
  }),
  images: { gpu: true },
  inputs: { image: 'image', box: BOX },
  outputs: { image: 'image', box: BOX },
  run({ image, box: { x, y, width, height } }, { options: { margin } }) {
    const inside = clipBox(widenBox({ x, y, width, height }, margin), image);
    if (!inside) return drop(`The box ${width}×${height} at (${x}, ${y}) covers no part of the picture.`);
    const [left, across] = wholePixels(inside.x, inside.width, image.width);
    const [top, down] = wholePixels(inside.y, inside.height, image.height);
    const box = { x: left, y: top, width: across, height: down };
    return { image: cropImage(image, box), box };
  },
});

/** Rounds both ends of a span, keeping at least one pixel. */
function wholePixels(start: number, length: number, limit: number): [start: number, length: number] {
  const first = Math.min(Math.round(start), limit - 1);
  return [first, Math.max(1, Math.round(start + length) - first)];
}

export const warp = defineStep({
  name: 'image.warp',
  description:
    "An affine warp, bilinear and black outside. `matrix` has six numbers and maps the picture to the result, as in OpenCV's `warpAffine`.",
  options: options({ size }),
  images: { gpu: true },
  inputs: { image: 'image', matrix: 'number[]' },
  outputs: { image: 'image' },
  run({ image, matrix }, { options: given }) {
    const toSource = matrix.length === 6 ? invertAffine(matrix as Affine) : undefined;
    if (!toSource) return drop(`[${matrix}] is not an affine matrix of six numbers that can be inverted.`);
    return { image: warpImage(image, toSource, ...toSize(given.size)) };
  },
});
