import { choice, count, described, failure, optional, options, type Tensor, withDefault } from '@inferloom/core';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { softmax } from '@inferloom/graph/tensor/reduce';
import { checkLabelCount, type Labels } from '@inferloom/tensors/labels';
import * as z from 'zod/mini';
import type { Placement } from '../pixels/fit';
import {
  aroundCentre,
  type Candidate,
  type Corners,
  checkOneImage,
  checkScores,
  type Detection,
  decodingOptions,
  numbersOf,
  rowsOf,
  toDetections,
  wrongShape,
} from './detections';

/** Where each order keeps x, y and their second pair. */
const FIELDS = { xyxy: [0, 1, 2, 3], yxyx: [1, 0, 3, 2] };

const positive = z.number().check(z.gt(0));

export const ssdOptions = {
  order: withDefault('`yxyx` for TensorFlow models.', choice('xyxy', 'yxyx'), 'xyxy'),
  normalised: withDefault('Coordinates are 0 to 1, not pixels of the tensor.', z.boolean(), true),
  background: withDefault('Class 0 of `scores` is the background.', z.boolean(), true),
  activation: withDefault('Applied to `scores`, when they are logits.', choice('none', 'softmax', 'sigmoid'), 'none'),
  priors: optional(
    'For boxes that are offsets: each feature map as `{ stride, sizes }`. A size is one side or `[width, height]`, in pixels.',
    z.array(
      options({
        stride: count,
        sizes: described('Priors in each cell.', z.array(z.union([positive, z.tuple([positive, positive])]))),
      }),
    ),
  ),
  variances: withDefault(
    'What scales offsets of the centre and of the size.',
    z.tuple([positive, positive]),
    [0.1, 0.2],
  ),
};
export const ssdSchema = options({ ...ssdOptions, ...decodingOptions });
export type SsdSettings = Omit<z.output<typeof ssdSchema>, 'labels' | 'model'>;

export interface SsdOutputs {
  boxes: Tensor;
  scores?: Tensor;
  classes?: Tensor;
  priors?: Tensor;
}

export function readSsd(
  { boxes, scores, classes, priors }: SsdOutputs,
  placement: Placement,
  given: SsdSettings,
  labels: Labels,
): Detection[] {
  // Some exports give [1,N,1,4], for one box shared by all classes.
  const isShared = boxes.shape.length === 4 && boxes.shape[2] === 1;
  checkOneImage('boxes', isShared ? { ...boxes, shape: boxes.shape.toSpliced(2, 1) } : boxes);
  let candidates: Candidate[];
  if (scores) {
    if (boxes.shape.at(-1) !== 4) throw wrongShape('boxes', boxes, '[1,N,4]', 'Check which output is connected to it.');
    const total = boxes.data.length / 4;
    const cornersOf = cornerReader(boxes, priors ? numbersOf(priors) : makePriors(given, placement), given);
    const scored = classes ? readClassified(scores, classes, total, given) : readPerClass(scores, total, given, labels);
    candidates = scored.map(({ index, ...rest }) => ({ ...rest, corners: cornersOf(index) }));
  } else {
    candidates = readDetectionOutput(boxes, given.minScore);
  }
  checkScores(candidates, 'Check which outputs are connected. If the scores are logits, set "activation".');
  return toDetections(candidates, placement, { ...given, labels });
}

type ScoredRow = Omit<Candidate, 'corners'> & { index: number };

/** Rows of image, class, score and corners. An image of −1 ends them. */
function readDetectionOutput(tensor: Tensor, minScore: number): Candidate[] {
  if (tensor.shape.at(-1) !== 7)
    throw wrongShape('boxes', tensor, '[1,1,N,7]', 'Connect "scores" too, if they are apart.');
  const rows = rowsOf(tensor);
  const end = rows.findIndex(([image]) => image === -1);
  return rows
    .slice(0, end < 0 ? undefined : end)
    .map((row) => ({ class: row[1] as number, score: row[2] as number, corners: [...row.subarray(3)] as Corners }))
    .filter(({ score }) => score >= minScore);
}

function readClassified(scores: Tensor, classes: Tensor, total: number, given: SsdSettings): ScoredRow[] {
  for (const [name, tensor] of Object.entries({ scores, classes })) {
    if (tensor.data.length !== total) throw wrongShape(name, tensor, `[1,${total}]`, 'Give one for each box.');
  }
  const indices = numbersOf(classes);
  return Array.from(activate(scores, 1, given), (score, index) => ({
    index,
    score,
    class: indices[index] as number,
  })).filter(({ score }) => score >= given.minScore);
}

function activate(scores: Tensor, classes: number, { activation }: SsdSettings): Float32Array {
  const logits = numbersOf(scores);
  if (activation === 'none') return logits;
  if (activation === 'sigmoid') return logits.map(sigmoid);
  if (classes === 1) {
    throw failure(
      'invalid-config',
      'A softmax of one score a box is always 1.',
      'Set "activation" to sigmoid or none.',
    );
  }
  return softmax(logits, classes);
}

function readPerClass(scores: Tensor, total: number, given: SsdSettings, labels: Labels): ScoredRow[] {
  if (total === 0) return [];
  const classes = scores.data.length / total;
  if (classes === 1 ? !scores.shape.includes(total) : classes !== scores.shape.at(-1)) {
    throw wrongShape('scores', scores, `[1,${total},C]`, 'Give a row of class scores for each box.');
  }
  checkLabelCount(labels, classes);
  const data = activate(scores, classes, given);
  const found: ScoredRow[] = [];
  for (let index = 0; index < total; index++) {
    for (let each = given.background && classes > 1 ? 1 : 0; each < classes; each++) {
      const score = data[index * classes + each] as number;
      if (score >= given.minScore) found.push({ index, score, class: each });
    }
  }
  return found;
}

/** Priors lie at the centres of each map's cells, row by row. */
function makePriors({ priors, normalised, order }: SsdSettings, { width, height }: Placement): number[] | undefined {
  if (!priors) return undefined;
  const [unitX, unitY] = normalised ? [width, height] : [1, 1];
  const made: number[] = [];
  for (const { stride, sizes } of priors) {
    for (let y = 0; y < height; y += stride) {
      for (let x = 0; x < width; x += stride) {
        for (const size of sizes) {
          const [across, down] = typeof size === 'number' ? [size, size] : size;
          const prior = [(x + stride / 2) / unitX, (y + stride / 2) / unitY, across / unitX, down / unitY];
          made.push(...FIELDS[order].map((field) => prior[field] as number));
        }
      }
    }
  }
  return made;
}

function cornerReader(
  boxes: Tensor,
  priors: ArrayLike<number> | undefined,
  given: SsdSettings,
): (index: number) => Corners {
  const data = numbersOf(boxes);
  if (priors && priors.length !== data.length) {
    const reason = `There are ${priors.length / 4} priors for ${data.length / 4} boxes.`;
    throw failure('tensor-mismatch', reason, "Check them against the model's feature maps.");
  }
  const [centreVariance, sizeVariance] = given.variances;
  const fields = FIELDS[given.order];
  return (index) => {
    const values = fields.map((field) => data[index * 4 + field]) as Corners;
    if (!priors) return values;
    const [x, y, width, height] = fields.map((field) => priors[index * 4 + field]) as Corners;
    return aroundCentre(
      x + values[0] * centreVariance * width,
      y + values[1] * centreVariance * height,
      width * Math.exp(values[2] * sizeVariance),
      height * Math.exp(values[3] * sizeVariance),
    );
  };
}
