import * as g from '@inferloom/graph/build';
import { count, unsupported } from '@inferloom/graph/build';
import type { Operator, Operators } from './operands';
import { isChannelsFirst } from './windows';

/** Only its first output is given. The others serve training. */
const fusedBatchNorm: Operator = ({ input, attributes }) => {
  attributes.ignore('exponential_avg_factor');
  const [x, gain, shift] = [g.ofRank(input(), 4, 5), input(1), input(2)];
  const [axis, epsilon] = [isChannelsFirst(attributes) ? 1 : x.shape.length - 1, attributes.number('epsilon', 1e-4)];
  if (!attributes.flag('is_training', true))
    return g.batchNorm(x, { gain, shift, mean: input(3), variance: input(4), epsilon }, axis);
  // Keras 2 makes its layer norm of this.
  return g.scaleAndShift(g.standardise(x, count(x.shape.length).toSpliced(axis, 1), epsilon), gain, shift, axis);
};

export const NORMALISATION: Operators = {
  'FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3': fusedBatchNorm,
  LRN({ input, attributes }) {
    const size = 2 * attributes.integer('depth_radius', 5) + 1;
    const alpha = attributes.number('alpha', 1) * size;
    const [beta, bias] = [attributes.number('beta', 0.5), attributes.number('bias', 1)];
    if (!(size > 0 && size < 2 ** 16 && alpha > 0 && beta > 0))
      unsupported('a radius, alpha or beta out of the usual range');
    const settings = { size, alpha: { float: alpha }, beta: { float: beta }, bias: { float: bias } };
    return g.inChannelsFirst(g.ofRank(input(), 4), (planes) => g.emit('LRN', [planes], settings));
  },
};
