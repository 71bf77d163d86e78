import { add, apply, clip, divide, multiply, subtract } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { concat, gather } from '@inferloom/graph/build/move';
import { reshape } from '@inferloom/graph/build/reshape';
import { slice, split } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { list } from '@inferloom/graph/build/value';
import type { Attributes } from '../attributes';

const CODES = ['caffe.PriorBoxParameter.CORNER', 'caffe.PriorBoxParameter.CENTER_SIZE'] as const;

export const halves = (boxes: Value) => split(boxes, -1, [2, 2]) as [Value, Value];

/** DetectionOutput's priors, as corners of [1 or images, 1, priors, 4], and a way to move boxes by offsets. */
export function readPriors(
  attributes: Attributes,
  given: Value,
): { priors: Value; decode(boxes: Value, offsets: Value): Value } {
  const size = [attributes.integer('input_width', 1), attributes.integer('input_height', 1)];
  const row = (index: number, width: number): Value => reshape(gather(ofRank(given, 3), index, 1), [0, 1, -1, width]);
  // A prior in pixels starts with its image's number.
  const priors = attributes.flag('normalized')
    ? row(0, 4)
    : divide(slice(row(0, 5), [{ axis: 3, start: 1 }]), list('float32', [...size, ...size]));
  const isScaled = attributes.flag('variance_encoded_in_target');
  const movesCorners = attributes.choice('code_type', CODES, CODES[0]) === CODES[0];
  const clips = attributes.flag('clip_before_nms');

  function move(boxes: Value, offsets: Value): Value {
    if (movesCorners) return add(boxes, offsets);
    const [[near, far], [shift, growth]] = [halves(boxes), halves(offsets)];
    const sides = subtract(far, near);
    const centre = add(multiply(shift, sides), divide(add(near, far), 2));
    const halfSize = multiply(apply('Exp', [growth]), divide(sides, 2));
    return concat([subtract(centre, halfSize), add(centre, halfSize)], -1);
  }

  return {
    priors,
    decode(boxes, offsets) {
      const moved = move(boxes, isScaled ? offsets : multiply(offsets, row(1, 4)));
      return clips ? clip(moved, 0, 1) : moved;
    },
  };
}
