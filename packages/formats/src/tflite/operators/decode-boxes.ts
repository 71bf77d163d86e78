import * as g from '@inferloom/graph/build';
import { invalid, show } from '@inferloom/graph/build';
import type { Operator } from './operands';

/** The name of an operation that no file has, and that `withDecodedBoxes` adds. */
export const DECODE_BOXES = 'DecodeBoxes';

/** Takes offsets, scores and anchors, each box as y, x, height and width. Gives corners, and the classes' probabilities. */
export const decodeBoxes: Operator = (operands) => {
  const { scales, isExponential, hasLogits, classes } = operands.operation.boxCoder ?? invalid('it has no settings');
  const [offsets, scores, anchors] = [operands.input(0), operands.input(1), operands.input(2)];
  const [[, count, numbers], [, rows, columns]] = [offsets.shape, scores.shape];
  const fits =
    offsets.shape.length === 3 &&
    scores.shape.length === 3 &&
    Number(numbers) >= 4 &&
    rows === count &&
    String(anchors.shape) === `${count},4` &&
    classes > 0 &&
    [classes, classes + 1].includes(columns as number);
  if (!fits)
    invalid(
      `boxes ${show(offsets.shape)}, scores ${show(scores.shape)}, anchors ${show(anchors.shape)} and ${classes} classes do not agree`,
    );
  if (!scales.every((scale) => scale > 0 && scale < Infinity)) invalid(`its scales are ${scales}`);

  const pairOf = (x: g.Value, start: number): g.Value => g.slice(x, [{ axis: -1, start, end: start + 2 }]);
  const scaled = (start: number): g.Value =>
    g.divide(pairOf(offsets, start), g.constant('float32', [2], scales.slice(start, start + 2)));
  const centre = g.add(g.multiply(scaled(0), pairOf(anchors, 2)), pairOf(anchors, 0));
  const half = g.multiply(isExponential ? g.exp(scaled(2)) : scaled(2), g.multiply(pairOf(anchors, 2), 0.5));
  // A column to spare is the background's.
  const kept = g.slice(scores, [{ axis: -1, start: (columns as number) - classes }]);
  return [g.concat([g.subtract(centre, half), g.add(centre, half)], -1), hasLogits ? g.sigmoid(kept) : kept];
};
