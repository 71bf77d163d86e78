import { defineStep, options } from '@inferloom/core';
import { BOX } from '../boxes/box';
import { suppressionOptions } from '../boxes/detections';
import { suppress } from '../boxes/suppress';

const SCORED = { box: BOX, score: 'number', 'class?': 'number', 'label?': 'string' } as const;

export const nms = defineStep({
  name: 'boxes.nms',
  description:
    'Non-maximum suppression, best first, for boxes from a step of your own. Those with no area are left out.',
  options: options(suppressionOptions),
  inputs: { detections: [SCORED] },
  outputs: { detections: [SCORED] },
  run: ({ detections }, context) => ({ detections: suppress(detections, context.options) }),
});
