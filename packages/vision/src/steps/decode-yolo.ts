import { choice, defineStep, described, options, type Tensor, withDefault } from '@inferloom/core';
import { checkLabelCount, type Labels, loadLabels } from '@inferloom/steps/labels';
import * as z from 'zod/mini';
import {
  aroundCentre,
  type Candidate,
  type Corners,
  checkOnePicture,
  DETECTION,
  decodingOptions,
  numbersOf,
  rowsOf,
  toDetections,
  wrongShape,
} from '../boxes/detections';
import { PLACEMENT } from '../pixels/fit';

const CHECK_FORMAT = 'Check "format" against the export of the model.';

export const decodeYolo = defineStep({
  name: 'boxes.decodeYolo',
  description:
    "Reads a YOLO output as detections in the original picture's pixels, best first, with overlaps suppressed.",
  options: options({
    format: described(
      '`v5` is `[1,N,5+C]`. `v8` is `[1,4+C,N]`, as are v9 and 11. `nms` is `[1,N,6]` (corners, score, class), from an export with NMS included or v10, and is not suppressed again.',
      choice('v5', 'v8', 'nms'),
    ),
    normalised: withDefault('Coordinates are 0 to 1, not pixels of the tensor.', z.boolean(), false),
    ...decodingOptions,
  }),
  models: { model: { infoOnly: true } },
  inputs: { tensor: 'tensor', placement: PLACEMENT },
  outputs: { detections: [DETECTION] },
  load: loadLabels,
  run({ tensor, placement }, { options: given, state: labels }) {
    const { format, minScore } = given;
    checkOnePicture('tensor', tensor);
    const candidates = format === 'nms' ? readFinished(tensor, minScore) : readRaw(tensor, format, minScore, labels);
    const maxOverlap = format === 'nms' ? 1 : given.maxOverlap;
    return { detections: toDetections(candidates, placement, { ...given, maxOverlap, labels }) };
  },
});

function readFinished(tensor: Tensor, minScore: number): Candidate[] {
  if (tensor.shape.at(-1) !== 6) throw wrongShape('tensor', tensor, '[1,N,6]', CHECK_FORMAT);
  return rowsOf(tensor)
    .map((row) => ({ corners: [...row.subarray(0, 4)] as Corners, score: row[4] as number, class: row[5] as number }))
    .filter(({ score }) => score >= minScore);
}

/** A box is its centre and size, in v5 its objectness, then a score for each class. v8 is stored transposed. */
function readRaw(tensor: Tensor, format: 'v5' | 'v8', minScore: number, labels: Labels): Candidate[] {
  const [rows, columns] = tensor.shape.slice(-2) as [number, number];
  const [boxes, fields, boxStep, fieldStep, firstClass] =
    format === 'v5' ? [rows, columns, columns, 1, 5] : [columns, rows, 1, columns, 4];
  // Thousands of classes on fewer boxes is the other format read sideways, and hundreds on six is `nms`.
  const isSideways = fields > boxes && fields > (boxes === 6 ? 99 : 2000);
  if (fields <= firstClass || (!labels && isSideways)) {
    throw wrongShape('tensor', tensor, format === 'v5' ? '[1,N,5+C]' : '[1,4+C,N]', CHECK_FORMAT);
  }
  checkLabelCount(labels, fields - firstClass);

  const data = numbersOf(tensor);
  const candidates: Candidate[] = [];
  for (let box = 0; box < boxes; box++) {
    const field = (index: number): number => data[box * boxStep + index * fieldStep] as number;
    const objectness = format === 'v5' ? field(4) : 1;
    if (objectness < minScore) continue;
    let best = firstClass;
    for (let index = firstClass + 1; index < fields; index++) if (field(index) > field(best)) best = index;
    const score = objectness * field(best);
    if (score >= minScore) {
      candidates.push({
        corners: aroundCentre(field(0), field(1), field(2), field(3)),
        score,
        class: best - firstClass,
      });
    }
  }
  return candidates;
}
