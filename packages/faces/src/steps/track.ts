import { defineStep, optional, options } from '@inferloom/core';
import { firstIdOf } from '@inferloom/vision/tracking/first-id';
import * as z from 'zod/mini';
import { FOUND_FACE, QUALITY } from '../face';
import { measureAppearance } from '../tracking/appearance';
import { Identities } from '../tracking/identities';
import { Segmenter } from '../tracking/segments';

export const track = defineStep({
  name: 'faces.track',
  description:
    'Follows faces from frame to frame by position and look. `segment` stays the same until there is doubt, and `due` says that the face is worth embedding now. Outside a stream every face is due.',
  images: { gpu: true, borrow: true },
  stateful: true,
  inputs: { image: 'image', faces: [FOUND_FACE] },
  outputs: { faces: [{ ...FOUND_FACE, segment: 'number', due: 'boolean' }] },
  async run({ image, faces }, { stream }) {
    if (!stream) return { faces: faces.map((face, index) => ({ ...face, segment: index + 1, due: true })) };
    const detections = await Promise.all(
      faces.map(async (face) => ({ ...face, ...(await measureAppearance(image, face.landmarks)) })),
    );
    const tracked = stream.remember(() => new Segmenter()).update(detections, stream.frame, !stream.isLoading);
    return { faces: faces.map((face, index) => ({ ...face, ...(tracked[index] as (typeof tracked)[number]) })) };
  },
  shapes: (inputs) => inputs,
});

const VIEWED_FACE = { ...FOUND_FACE, 'embedding?': 'vector', 'space?': 'string', 'quality?': QUALITY } as const;

export const follow = defineStep({
  name: 'faces.follow',
  description:
    "Gives tracked faces ids that last through gaps and crossings, by comparing their segments' embeddings. `id` is null while a face may still be someone who has just gone.",
  options: options({
    threshold: optional(
      'The cosine at which two views are one person. Needed only for an embedder that is not known.',
      z.number().check(z.gte(-1), z.lte(1)),
    ),
  }),
  stateful: true,
  inputs: { faces: [{ ...VIEWED_FACE, segment: 'number' }] },
  outputs: { faces: [{ 'id?': 'number', ...VIEWED_FACE }] },
  run({ faces }, { options: { threshold }, stream }) {
    const observed = faces.map(({ segment, embedding, space, quality }) => ({
      segment,
      view: embedding ? { embedding, space, quality } : undefined,
    }));
    const create = () => new Identities(firstIdOf(stream), threshold);
    const settled =
      stream?.remember(create).update(observed, stream) ?? observed.map(({ segment, view }) => ({ id: segment, view }));
    const results = faces.map(({ box, score, landmarks }, index) => {
      const { id, view } = settled[index] as (typeof settled)[number];
      return { id, box, score, landmarks, embedding: null, space: null, quality: null, ...view };
    });
    // An optional field may be null too, which its type does not say.
    return { faces: results as never };
  },
  shapes: (inputs) => inputs,
});
