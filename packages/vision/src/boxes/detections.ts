import {
  castTensor,
  count,
  describeTensor,
  failure,
  fraction,
  type InferloomError,
  type Tensor,
  type ValueOf,
  withDefault,
} from '@inferloom/core';
import { type Labels, labelOf, labelOptions } from '@inferloom/tensors/labels';
import * as z from 'zod/mini';
import type { Placement } from '../pixels/fit';
import { BOX, clipBox } from './box';
import { type Suppression, suppress } from './suppress';

export const DETECTION = { box: BOX, score: 'number', class: 'number', label: 'string' } as const;
export type Detection = ValueOf<typeof DETECTION>;

export type Corners = [left: number, top: number, right: number, bottom: number];

/** A box as the model gave it. */
export interface Candidate {
  corners: Corners;
  score: number;
  class: number;
}

export const suppressionOptions = {
  maxOverlap: withDefault(
    'Of two boxes whose intersection over union is larger, the weaker goes. 1 keeps all.',
    fraction,
    0.45,
  ),
  acrossClasses: withDefault('Lets a box suppress those of other classes.', z.boolean(), false),
  limit: withDefault('The most boxes to keep.', count, 300),
};

export const decodingOptions = {
  minScore: withDefault('Leaves out boxes that score less.', fraction, 0.25),
  ...suppressionOptions,
  ...labelOptions,
};

export function aroundCentre(x: number, y: number, width: number, height: number): Corners {
  return [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
}

export function numbersOf(tensor: Tensor): Float32Array {
  return castTensor(tensor, 'float32').data;
}

/** Rows of a fixed width from the last dimension. */
export function rowsOf(tensor: Tensor): Float32Array[] {
  const [data, width] = [numbersOf(tensor), tensor.shape.at(-1) ?? 1];
  return Array.from({ length: data.length / width || 0 }, (_, row) => data.subarray(row * width, (row + 1) * width));
}

export function wrongShape(name: string, tensor: Tensor, wanted: string, remedy: string): InferloomError {
  return failure('tensor-mismatch', `"${name}" should be ${wanted}, but is ${describeTensor(tensor)}.`, remedy);
}

/** One placement describes one image, so the boxes of a batch would be mapped wrongly and suppress each other. */
export function checkOneImage(name: string, tensor: Tensor): void {
  if (tensor.shape.length >= 2 && tensor.shape.slice(0, -2).every((length) => length === 1)) return;
  throw wrongShape(name, tensor, 'the boxes of one picture', 'Split a batch with forEach.');
}

/** Leaves room for the rounding of a quantised model. */
const MAX_SCORE = 1.01;
/** A box that ends beyond this is in pixels. One that ends within it is in shares of the image, or is a speck. */
const MAX_SHARE = 4;

/** Logits, coordinates or masks that are read as scores or classes would pass for hundreds of boxes. */
export function checkScores(candidates: Candidate[], remedy: string): void {
  if (candidates.some((each) => (each.score > MAX_SCORE && each.score < Infinity) || each.class % 1 > 0))
    throw failure('tensor-mismatch', 'The scores or classes are out of range.', remedy);
}

/** In the wrong unit, every box would be a speck in the corner or lie outside the image. */
function checkUnit(candidates: Candidate[], normalised: boolean): void {
  const ends = candidates.flatMap(({ corners: [left, top, right, bottom] }) =>
    right > left && bottom > top && right + bottom < Infinity ? Math.max(right, bottom) : [],
  );
  if (ends.length === 0 || ends.some((end) => end <= MAX_SHARE === normalised)) return;
  const reason = `The boxes are ${normalised ? 'in pixels' : 'from 0 to 1'}.`;
  throw failure('invalid-config', reason, `Set "normalised" to ${!normalised}.`);
}

/** Suppresses overlaps, then maps what is left from the tensor to the original image and clips it. */
export function toDetections(
  candidates: Candidate[],
  placement: Placement,
  settings: Suppression & { normalised: boolean; labels: Labels },
): Detection[] {
  checkUnit(candidates, settings.normalised);
  const { x, y, scaleX, scaleY, imageWidth, imageHeight } = placement;
  const [unitX, unitY] = settings.normalised ? [placement.width, placement.height] : [1, 1];
  const visible = candidates.flatMap(({ corners: [left, top, right, bottom], ...rest }) => {
    const box = {
      x: (left * unitX - x) / scaleX,
      y: (top * unitY - y) / scaleY,
      width: ((right - left) * unitX) / scaleX,
      height: ((bottom - top) * unitY) / scaleY,
    };
    const clipped = clipBox(box, { width: imageWidth, height: imageHeight });
    return clipped && Number.isInteger(rest.class) ? [{ ...rest, box, clipped }] : [];
  });
  return suppress(visible, settings).map(({ clipped, score, class: index }) => ({
    box: clipped,
    score,
    class: index,
    label: labelOf(settings.labels, index),
  }));
}
