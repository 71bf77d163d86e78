import { invalid } from '../errors';
import { contiguous } from '../tensor/move';
import { count, mayEqual, show, unknown } from './dims';
import { required, scalarIn } from './operands';
import type { Operator, Operators } from './operator';

/** The start and the end along each of the two axes. */
type Box = [number, number, number, number];

function overlap(a: Box, b: Box): number {
  const shared = (at: 0 | 1, end: 2 | 3): number => Math.max(0, Math.min(a[end], b[end]) - Math.max(a[at], b[at]));
  const area = (box: Box): number => (box[2] - box[0]) * (box[3] - box[1]);
  const intersection = shared(0, 2) * shared(1, 3);
  return intersection / (area(a) + area(b) - intersection);
}

/** Each row of its output is the item, the class and the number of a box that is kept. */
const nonMaxSuppression: Operator<{ center_point_box: number }> = {
  infer([{ shape }, given]) {
    const scores = required(given).shape;
    const fits = [scores[0], scores[2], 4].every((length, axis) => mayEqual(length, shape[axis]));
    if (!fits || shape.length !== 3 || scores.length !== 3)
      invalid(`boxes of ${show(shape)} do not suit scores of ${show(scores)}`);
    return { type: 'int64', shape: [unknown(), 3] };
  },
  evaluate([boxes, given, ...limits], { attributes }) {
    const [most = 0, threshold = 0, least = -Infinity] = limits.map(scalarIn);
    const [items = 0, classes = 0, length = 0] = required(given).shape;
    const [corners, allScores] = [contiguous(boxes), contiguous(required(given))];
    function boxAt(index: number): Box {
      const [a = 0, b = 0, c = 0, d = 0] = corners.subarray(4 * index, 4 * index + 4);
      if (attributes.center_point_box) return [a - c / 2, b - d / 2, a + c / 2, b + d / 2];
      return [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
    }
    const [rows, all] = [[] as number[], count(length)];
    for (let line = 0; line < items * classes; line++) {
      const [item, kept] = [Math.floor(line / classes), [] as Box[]];
      const scoreOf = (index: number): number => allScores[line * length + index] as number;
      for (const index of all.filter((each) => scoreOf(each) > least).sort((a, b) => scoreOf(b) - scoreOf(a))) {
        if (kept.length >= most) break;
        const box = boxAt(item * length + index);
        if (kept.some((other) => Math.fround(overlap(box, other)) > threshold)) continue;
        kept.push(box);
        rows.push(item, line % classes, index);
      }
    }
    return { shape: [rows.length / 3, 3], data: Float64Array.from(rows) };
  },
};

export const BOXES: Operators = { NonMaxSuppression: nonMaxSuppression };
