import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';

const CODES = ['caffe.PriorBoxParameter.CORNER', 'caffe.PriorBoxParameter.CENTER_SIZE'] as const;

export const halves = (boxes: Value): [Value, Value] => g.split(boxes, -1, [2, 2]);

/** DetectionOutput's priors, as corners of [1 or images, 1, priors, 4], and a way to move boxes by offsets. */
export function readPriors(
  attributes: Attributes,
  given: Value,
): { priors: Value; decode(boxes: Value, offsets: Value): Value } {
  const size = [attributes.integer('input_width', 1), attributes.integer('input_height', 1)];
  const row = (index: number, width: number): Value =>
    g.reshape(g.gather(g.ofRank(given, 3), index, 1), [0, 1, -1, width]);
  // A prior in pixels starts with its image's number.
  const priors = attributes.flag('normalized')
    ? row(0, 4)
    : g.divide(g.slice(row(0, 5), [{ axis: 3, start: 1 }]), g.list('float32', [...size, ...size]));
  const isScaled = attributes.flag('variance_encoded_in_target');
  const movesCorners = attributes.choice('code_type', CODES, CODES[0]) === CODES[0];
  const clips = attributes.flag('clip_before_nms');

  function move(boxes: Value, offsets: Value): Value {
    if (movesCorners) return g.add(boxes, offsets);
    const [[near, far], [shift, growth]] = [halves(boxes), halves(offsets)];
    const sides = g.subtract(far, near);
    const centre = g.add(g.multiply(shift, sides), g.divide(g.add(near, far), 2));
    const halfSize = g.multiply(g.exp(growth), g.divide(sides, 2));
    return g.concat([g.subtract(centre, halfSize), g.add(centre, halfSize)], -1);
  }

  return {
    priors,
    decode(boxes, offsets) {
      const moved = move(boxes, isScaled ? offsets : g.multiply(offsets, row(1, 4)));
      return clips ? g.clip(moved, 0, 1) : moved;
    },
  };
}
