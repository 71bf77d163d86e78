import { choice, defineStep, optional, options } from '@inferloom/core';
import { loadLabels } from '@inferloom/tensors/labels';
import * as z from 'zod/mini';
import { DETECTION, decodingOptions } from '../boxes/detections';
import { readYolo, yoloLayout } from '../boxes/yolo';
import { PLACEMENT } from '../pixels/fit';

export const decodeYolo = defineStep({
  name: 'boxes.decodeYolo',
  description:
    "Reads a YOLO output as detections in the original picture's pixels, best first, with overlaps suppressed. Of an export for segments or poses it reads the boxes, and needs `model`.",
  options: options({
    format: optional(
      '`v5` is `[1,N,5+C]`. `v8` is `[1,4+C,N]`, as are v9 and 11. `nms` is `[1,N,6]` (corners, score, class), from an export with NMS included or v10, and is not suppressed again. By default, what the metadata of `model` says.',
      choice('v5', 'v8', 'nms'),
    ),
    normalised: optional(
      'Coordinates are 0 to 1, not pixels of the tensor. By default, only if the metadata of `model` says so.',
      z.boolean(),
    ),
    ...decodingOptions,
  }),
  models: { model: { infoOnly: true } },
  inputs: { tensor: 'tensor', placement: PLACEMENT },
  outputs: { detections: [DETECTION] },
  load: (context) => ({ layout: yoloLayout(context.models.model, context.options), labels: loadLabels(context) }),
  run: ({ tensor, placement }, { options: given, state: { layout, labels } }) => ({
    detections: readYolo(tensor, placement, layout, given, labels),
  }),
});
