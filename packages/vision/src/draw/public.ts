// What `inferloom/draw` exports.
import type { Image } from '@inferloom/core';
import { checkOptions } from '@inferloom/core/check-options';
import { failure } from '@inferloom/core/errors';
import { isImage } from '@inferloom/core/values/image';
import { describeValue } from '@inferloom/core/values/kinds';
import { isBox } from '../boxes/box';
import type { Mask } from '../masks/mask';
import type { Box } from '../pixels/image';
import { type CanvasContext, canvasSurface, checkContext, drawableFill, transformBox } from './canvas';
import { type Boxed, findMasks, isMask } from './find';
import { type Fill, fillBackground, fillBoxes, fillOf, surfaceOf } from './hide';
import { type Label, type LabelSide, layOutLabels, type PlacedLabel } from './labels';
import { paintCanvas } from './paint-canvas';
import { type DrawOptions, drawingOf } from './shapes';

export { MESH_CONTOURS } from '@inferloom/formats/tflite/face-landmarker/contours';
export { coverGaps, holdBoxes } from './cover-gaps';
export type { Boxed, CanvasContext, DrawOptions, Label, LabelSide, PlacedLabel };

export interface HideOptions {
  /** `'blur'` (the default), a colour as `#rrggbb`, or a picture: pixels, or in a page anything that a canvas draws. */
  fill?: string | Image | object;
}

export interface HideBoxesOptions extends HideOptions {
  /** Widens each side by this share of the box's size. The default is 0.25. */
  margin?: number;
}

const wrongInput = (value: unknown, wanted: string, remedy: string): Error =>
  failure('invalid-input', `This is ${describeValue(value)}, not ${wanted}.`, remedy);

const toFill = ({ fill }: HideOptions): Fill =>
  typeof fill === 'object' && !isImage(fill) ? drawableFill(fill) : fillOf(fill);

/**
 * Draws the boxes, labels, landmarks, meshes and masks that are anywhere in `results`, on a canvas of the picture's size.
 *
 * @example
 * context.drawImage(video, 0, 0);
 * drawResults(context, objects);
 */
export function drawResults(context: CanvasContext, results: unknown, options: DrawOptions = {}): void {
  checkOptions(options, ['colour', 'lineWidth', 'labels', 'mirrored']);
  // Under a transform, the picture and its masks need not have the canvas's size.
  paintCanvas(checkContext(context), drawingOf(results, context.canvas, options, findMasks(results)));
}

/**
 * For labels that you draw yourself: a place for each, `gap` from its box, that hides no box and no earlier label.
 *
 * @example
 * const [{ x, y, isClear }] = placeLabels([{ box, width: 80, height: 20 }], canvas, 4);
 */
export function placeLabels(labels: readonly Label[], picture: Pick<Box, 'width' | 'height'>, gap = 0): PlacedLabel[] {
  const hasSize = (given: typeof picture): boolean => Number.isFinite(given?.width) && Number.isFinite(given?.height);
  if (!Array.isArray(labels) || !labels.every((label) => hasSize(label) && isBox(label.box)))
    throw wrongInput(labels, 'a list of labels', 'Give { box, width, height } for each.');
  if (!hasSize(picture)) throw wrongInput(picture, "a picture's size", 'Give { width, height }.');
  if (!Number.isFinite(gap)) throw wrongInput(gap, 'a gap', 'Give a number of pixels.');
  return layOutLabels(labels, picture, gap);
}

/**
 * Blurs or replaces faces, or any boxes, in place: on a canvas that shows the picture, or in its pixels. The boxes follow
 * the context's transform, as the picture did.
 *
 * @example
 * hideBoxes(context, faces, { fill: '#000' });
 */
export function hideBoxes(
  target: CanvasContext | Image,
  items: readonly (Box | Boxed)[],
  options: HideBoxesOptions = {},
): void {
  checkOptions(options, ['fill', 'margin']);
  const { margin } = options;
  if (margin !== undefined && !(Number.isFinite(margin) && margin >= 0))
    throw failure('invalid-options', `"margin" is ${describeValue(margin)}.`, 'Give a number of 0 or more.');
  // Passing over what is not a box would leave a face in view.
  if (!Array.isArray(items)) throw wrongInput(items, 'a list', 'Pass the faces, the objects or their boxes.');
  const boxes = items.map((item) => {
    const box = item?.box ?? item;
    if (isBox(box)) return box;
    throw wrongInput(box, 'a box', 'Give { x, y, width, height }.');
  });
  if (isImage(target)) fillBoxes(surfaceOf(target), boxes, toFill(options), margin);
  else {
    const context = checkContext(target);
    const placed = boxes.map((box) => transformBox(box, context.getTransform()));
    fillBoxes(canvasSurface(context), placed, toFill(options), margin);
  }
}

/**
 * Blurs or replaces all but the mask's subject, in place. The mask is stretched over the whole canvas or image.
 *
 * @example
 * context.drawImage(video, 0, 0);
 * hideBackground(context, mask);
 */
export function hideBackground(target: CanvasContext | Image, mask: Mask, options: HideOptions = {}): void {
  checkOptions(options, ['fill']);
  if (!isMask(mask)) throw wrongInput(mask, 'a mask', 'Pass the "mask" that segment() gives.');
  fillBackground(isImage(target) ? surfaceOf(target) : canvasSurface(checkContext(target)), mask, toFill(options));
}
