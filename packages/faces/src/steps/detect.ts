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
    'Finds faces with YuNet, SCRFD or BlazeFace, best first. YuNet takes a second look at those that it is unsure of, which drops false ones and finds which way up they are.',
  options: options({
    model: described('The detector.', z.string()),
    minScore: optional('Leaves out faces that score less. By default 0.6, and 0.5 for SCRFD.', fraction),
    maxOverlap: optional(
      'Of two boxes whose intersection over union is larger, the weaker goes. By default 0.3, and 0.4 for SCRFD.',
      fraction,
    ),
    maxPixels: withDefault(
      'For YuNet, a larger picture is halved until it fits. Faces are found down to about 10 px at that size.',
      z.int().check(z.gte(1024)),
      4_200_000,
    ),
    limit: optional('The most faces to keep.', count),
  }),
  // YuNet runs at any size, whatever its file says.
  models: { model: { anySize: 'cls_8', filtered: true } },
  inputs: { image: 'image' },
  outputs: { faces: [FOUND_FACE] },
  async load({ options: { minScore, maxOverlap, maxPixels }, models: { model } }) {
    const yunet = asYuNet(model);
    const blazeFace = yunet ? undefined : asBlazeFace(model);
    const scrfd = (yunet ?? blazeFace) ? undefined : (await import('../detectors/scrfd')).asScrfd(model);
    const detector = yunet ?? blazeFace ?? scrfd;
    // SCRFD keeps its publisher's thresholds.
    const settings = {
      minScore: minScore ?? (scrfd ? 0.5 : 0.6),
      maxOverlap: maxOverlap ?? (scrfd ? 0.4 : 0.3),
      maxPixels,
    };
    if (detector) return { detector, settings, points: blazeFace ? 6 : 5 };
    const reason = `The model "${model.name}" is not YuNet, SCRFD or BlazeFace: its outputs are ${quoted(model.outputs.map(({ name }) => name))}.`;
    throw failure('unsupported-model', reason, 'Use one of those, or run it with model.run and a box decoder.');
  },
  images: { gpu: true, borrow: true, maxReduction: (size, { options: { maxPixels } }) => finestScale(size, maxPixels) },
  async run({ image }, { options: { limit }, models: { model }, state: { detector, settings }, stream }) {
    const found = await detector(image, model, settings, stream);
    const valid = found.filter(
      ({ box, landmarks }) => clipBox(box, image) && landmarks.every(({ x, y }) => Number.isFinite(x + y)),
    );
    return { faces: valid.sort(bestFirst).slice(0, limit) };
  },
  shapes: (_, { points }) => ({ 'faces.landmarks': { type: 'float64', shape: [null, points, 2] } }),
});
