import { defineStep, drop, optional, options, storageOf, toMemory } from '@inferloom/core';
import { fitSimilarity, invertAffine, type Point, warpImage } from '@inferloom/vision/pixels/warp';
import { sizeSchema, toSize } from '@inferloom/vision/steps/options';
import * as z from 'zod/mini';
import { type AlignedFace, describeEmbedder, type Framing, standardFraming, toPoints } from '../embedders';
import { LANDMARKS } from '../face';
import { pairUp } from '../pair-up';

export const align = defineStep({
  name: 'faces.align',
  description:
    'Turns, scales and crops a face so that its landmarks meet a template. An item whose landmarks span nothing is dropped.',
  options: options({
    model: optional('The embedder that the crop is for, which sets the defaults.', z.string()),
    size: optional('One side, or `[width, height]`. 112 by default.', sizeSchema),
    template: optional(
      "Five `[x, y]` in the crop: the eyes, the nose tip and the corners of the mouth. ArcFace's by default.",
      z.array(z.array(z.number()).check(z.minLength(2), z.maxLength(2))).check(z.minLength(5), z.maxLength(5)),
    ),
  }),
  models: { model: { infoOnly: true } },
  // Any reduction will do, since it decodes the whole image when a face is small.
  images: { gpu: true, borrow: true, maxReduction: () => Number.POSITIVE_INFINITY },
  inputs: { image: 'image', landmarks: LANDMARKS },
  outputs: { image: 'image' },
  load({ options: given, models: { model } }): Framing {
    const embedder = model && describeEmbedder(model);
    const { size, template } = standardFraming(given.size === undefined ? embedder?.size : toSize(given.size));
    const own = given.size === undefined || String(size) === String(embedder?.size) ? embedder?.template : undefined;
    return { size, template: given.template ? toPoints(given.template) : (own ?? template) };
  },
  async run({ image, landmarks }, { state: framing }) {
    const crop = alignFace(...(await sourceFor(image, landmarks, framing)), framing);
    return crop ? { image: crop } : drop('The landmarks span no area.');
  },
  shapes: (_, { size: [width, height] }) => ({ image: { type: 'uint8', shape: [height, width, 3] } }),
});

/** Uses the reduced JPEG if the face has at least the crop's resolution there, and else decodes the whole image. */
async function sourceFor(
  image: AlignedFace,
  landmarks: Point[],
  { template }: Framing,
): Promise<[AlignedFace, Point[]]> {
  const file = storageOf(image, 'file');
  if (!file) return [image, landmarks];
  const { reduced, factor } = file;
  const [cos, sin] = fitSimilarity(...pairUp(landmarks, template));
  if (Math.hypot(cos, sin) * factor > 1) return [await toMemory(image), landmarks];
  const reduce = (position: number): number => (position + 0.5) / factor - 0.5;
  return [reduced, landmarks.map(({ x, y }) => ({ x: reduce(x), y: reduce(y) }))];
}

export function alignFace(
  image: AlignedFace,
  landmarks: Point[],
  { size, template }: Framing,
): AlignedFace | undefined {
  const toSource = invertAffine(fitSimilarity(...pairUp(landmarks, template)));
  return toSource && Object.assign(warpImage(image, toSource, ...size), { template });
}
