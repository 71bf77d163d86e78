import { failure, type ModelInfo, type Tensor, type YoloOutput } from '@inferloom/core';
import { checkLabelCount, type Labels } from '@inferloom/tensors/labels';
import type { Placement } from '../pixels/fit';
import {
  aroundCentre,
  type Candidate,
  type Corners,
  checkOneImage,
  checkScores,
  type Detection,
  numbersOf,
  rowsOf,
  toDetections,
  wrongShape,
} from './detections';
import type { Suppression } from './suppress';

type Format = NonNullable<YoloOutput['format']>;

export interface YoloLayout {
  format: Format;
  /** What the model's metadata says. */
  published?: Format;
  extras: number;
  normalised: boolean;
}

const CHECK_FORMAT = 'Check "format" against the export of the model, and name the model with "model".';

export function yoloLayout(model: ModelInfo | undefined, given: { format?: Format; normalised?: boolean }): YoloLayout {
  const { format: published, extras = 0, normalised = false, unsupported } = model?.postprocessing?.yolo ?? {};
  if (unsupported)
    throw failure('unsupported-model', `Exports of ${unsupported} are not decoded.`, 'Write a step of your own.');
  const format = given.format ?? published;
  if (format) return { format, published, extras, normalised: given.normalised ?? normalised };
  throw failure('invalid-config', 'No metadata says how the boxes are laid out.', 'Set "format" to v5, v8 or nms.');
}

export function readYolo(
  tensor: Tensor,
  placement: Placement,
  { format, published, extras, normalised }: YoloLayout,
  given: Suppression & { minScore: number },
  labels: Labels,
): Detection[] {
  checkOneImage('tensor', tensor);
  // A graph may have been edited since its export, so the metadata overrules the config only if the shape agrees with it.
  if (published && published !== format && fits(tensor, published, extras, labels))
    throw failure('invalid-config', `The export's format is ${published}, not ${format}.`, 'Leave out "format".');
  const candidates =
    format === 'nms'
      ? readFinished(tensor, extras, given.minScore)
      : readRaw(tensor, format, extras, given.minScore, labels);
  checkScores(candidates, CHECK_FORMAT);
  const maxOverlap = format === 'nms' ? 1 : given.maxOverlap;
  return toDetections(candidates, placement, { ...given, maxOverlap, normalised, labels });
}

function fits({ shape }: Tensor, format: Format, extras: number, labels: Labels = []): boolean {
  const fields = { v5: 5 + labels.length, v8: 4 + labels.length, nms: 6 }[format];
  return shape.at(format === 'v8' ? -2 : -1) === fields + extras;
}

function readFinished(tensor: Tensor, extras: number, minScore: number): Candidate[] {
  if (!fits(tensor, 'nms', extras, [])) throw wrongShape('tensor', tensor, `[1,N,${6 + extras}]`, CHECK_FORMAT);
  return rowsOf(tensor)
    .map((row) => ({ corners: [...row.subarray(0, 4)] as Corners, score: row[4] as number, class: row[5] as number }))
    .filter(({ score }) => score >= minScore);
}

/** A box is its centre and size, in v5 its objectness, a score for each class, then any extras. v8 is stored transposed. */
function readRaw(tensor: Tensor, format: 'v5' | 'v8', extras: number, minScore: number, labels: Labels): Candidate[] {
  const [rows, columns] = tensor.shape.slice(-2) as [number, number];
  const [boxes, fields, boxStep, fieldStep, firstClass] =
    format === 'v5' ? [rows, columns - extras, columns, 1, 5] : [columns, rows - extras, 1, columns, 4];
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
