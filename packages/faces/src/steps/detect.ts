import {
  count,
  defineStep,
  described,
  failure,
  fraction,
  optional,
  options,
  quoted,
  withDefault,
} from '@inferloom/core';
import { clipBox } from '@inferloom/vision/boxes/box';
import { bestFirst } from '@inferloom/vision/boxes/suppress';
import * as z from 'zod/mini';
import { asBlazeFace } from '../detectors/blazeface';
import { finestScale } from '../detectors/pyramid';
import { asYuNet } from '../detectors/yunet';
import { FOUND_FACE } from '../face';

export const detect = defineStep({
  name: 'faces.detect',
  description:
    'Finds faces with YuNet or BlazeFace, best first. YuNet takes a second look at those that it is unsure of, which drops false ones and finds which way up they are.',
  options: options({
    model: described('The detector.', z.string()),
    minScore: withDefault('Leaves out faces that score less.', fraction, 0.6),
    maxOverlap: withDefault('Of two boxes whose intersection over union is larger, the weaker goes.', fraction, 0.3),
    maxPixels: withDefault(
      'For YuNet, a larger picture is halved until it fits. Faces are found down to about 10 px at that size.',
      z.int().check(z.gte(1024)),
      4_200_000,
    ),
    limit: optional('The most faces to keep.', count),
  }),
  // YuNet runs at any size, and BlazeFace only at its own.
  models: { model: { anySize: 'cls_8', filtered: true } },
  inputs: { image: 'image' },
  outputs: { faces: [FOUND_FACE] },
  load({ models: { model } }) {
    const yunet = asYuNet(model);
    const detector = yunet ?? asBlazeFace(model);
    if (detector) return { detector, points: yunet ? 5 : 6 };
    const reason = `The model "${model.name}" is neither YuNet nor BlazeFace: its outputs are ${quoted(model.outputs.map(({ name }) => name))}.`;
    throw failure('unsupported-model', reason, 'Use one of those, or run it with model.run and a box decoder.');
  },
  images: { gpu: true, borrow: true, maxReduction: (size, { options: { maxPixels } }) => finestScale(size, maxPixels) },
  async run({ image }, { options: { limit, ...settings }, models: { model }, state: { detector }, stream }) {
    const found = await detector(image, model, settings, stream);
    const valid = found.filter(
      ({ box, landmarks }) => clipBox(box, image) && landmarks.every(({ x, y }) => Number.isFinite(x + y)),
    );
    return { faces: valid.sort(bestFirst).slice(0, limit) };
  },
  shapes: (_, { points }) => ({ 'faces.landmarks': { type: 'float64', shape: [null, points, 2] } }),
});
