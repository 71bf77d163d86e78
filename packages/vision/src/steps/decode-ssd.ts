import { defineStep } from '@inferloom/core';
import { loadLabels } from '@inferloom/tensors/labels';
import { DETECTION } from '../boxes/detections';
import { readSsd, ssdSchema } from '../boxes/ssd';
import { PLACEMENT } from '../pixels/fit';

export const decodeSsd = defineStep({
  name: 'boxes.decodeSsd',
  description:
    "Reads SSD outputs as detections in the original picture's pixels, best first, with overlaps suppressed. Connect `boxes` `[1,N,4]` with `scores` `[1,N,C]`; or with `scores` and `classes` `[1,N]`; or alone, as DetectionOutput's `[1,1,N,7]`. Offsets need priors: the option, or a tensor `[N,4]` of centres and sizes, in the boxes' `order`.",
  options: ssdSchema,
  models: { model: { infoOnly: true } },
  inputs: { boxes: 'tensor', 'scores?': 'tensor', 'classes?': 'tensor', 'priors?': 'tensor', placement: PLACEMENT },
  outputs: { detections: [DETECTION] },
  load: loadLabels,
  run: ({ placement, ...outputs }, { options, state: labels }) => ({
    detections: readSsd(outputs, placement, options, labels),
  }),
});
