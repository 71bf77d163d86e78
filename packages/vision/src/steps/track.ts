import { defineStep, options, withDefault } from '@inferloom/core';
import * as z from 'zod/mini';
import { BOX } from '../boxes/box';
import { BoxTracker } from '../tracking/box-tracker';
import { firstIdOf } from '../tracking/first-id';

const SEEN = { box: BOX, 'score?': 'number', 'class?': 'number', 'label?': 'string' } as const;

export const track = defineStep({
  name: 'boxes.track',
  description:
    'Gives each box an `id` that lasts from frame to frame of a stream, by its motion, size and class. Other fields pass through. Outside a stream, the boxes are numbered from 1.',
  options: options({
    maxMissed: withDefault(
      'For how many frames a box may be missed and still keep its id.',
      z.int().check(z.gte(0), z.lte(1000)),
      30,
    ),
  }),
  stateful: true,
  inputs: { detections: [SEEN] },
  outputs: { detections: [{ id: 'number', ...SEEN }] },
  run({ detections }, { options: { maxMissed }, stream }) {
    const ids = stream?.remember(() => new BoxTracker(firstIdOf(stream), maxMissed)).update(detections, stream.frame);
    return { detections: detections.map((detection, index) => ({ ...detection, id: ids?.[index] ?? index + 1 })) };
  },
  shapes: (inputs) => inputs,
});
