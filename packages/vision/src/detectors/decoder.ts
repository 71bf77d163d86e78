import { choice, count, described, fraction, optional, options, type Tensors } from '@inferloom/core';
import { labelOptions } from '@inferloom/tensors/labels';
import * as z from 'zod/mini';
import type { Detection } from '../boxes/detections';
import { ssdOptions } from '../boxes/ssd';
import type { Placement } from '../pixels/fit';

/** Whatever is left out comes from the model, or is the default of the library that made it. */
export const detectOptions = options({
  model: described('The detector.', z.string()),
  labels: labelOptions.labels,
  minScore: optional('Leaves out boxes that score less. By default 0.25 for YOLO, and else 0.5.', fraction),
  maxOverlap: optional(
    "Of two boxes whose intersection over union is larger, the weaker goes. By default 0.7 for YOLO from v8, the file's own or 0.45 for SSD, and 1 for a model that needs no suppression.",
    fraction,
  ),
  acrossClasses: optional('Lets a box suppress those of other classes.', z.boolean()),
  limit: optional("The most boxes to keep. By default the file's own, or else 300.", count),
  format: optional(
    'For a file that does not say: `detr`, `ssd`, or a `format` of `boxes.decodeYolo`.',
    choice('detr', 'ssd', 'v5', 'v8', 'nms'),
  ),
  normalised: optional('Coordinates are 0 to 1, not pixels of the tensor.', z.boolean()),
  activation: optional('For SSD and DETR: applied to scores that are logits.', choice('none', 'softmax', 'sigmoid')),
  order: optional("For SSD: the order of a box's numbers.", choice('xyxy', 'yxyx')),
  background: optional('For SSD: class 0 of the scores is the background, as it is by default.', z.boolean()),
  priors: ssdOptions.priors,
  variances: ssdOptions.variances,
});
export type DetectOptions = z.output<typeof detectOptions>;

export const USUAL = { minScore: 0.5, limit: 300 };

/** Reads the outputs of one family of detectors. */
export interface Decoder {
  outputs: string[];
  decode(outputs: Tensors, placement: Placement): Detection[];
}
