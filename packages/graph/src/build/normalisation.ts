import { axisIn, count } from '../ops/dims';
import { add, divide, max, multiply, sqrt, squared, subtract } from './elementwise';
import { reduce } from './reduce';
import { reshape, shapeOf, squeeze, unsqueeze } from './reshape';
import { emit, type Value } from './value';

/** Shapes a list so that it broadcasts along one axis of `x`. */
export function alongAxis(list: Value, x: Value, axis = 1): Value {
  const rank = x.shape.length;
  return reshape(list, [-1, ...count(rank - 1 - axisIn(rank, axis)).fill(1)]);
}

/** `x` × gain + shift, with a number of each for every index on the axis. */
export function scaleAndShift(x: Value, gain: Value | undefined, shift: Value | undefined, axis = 1): Value {
  const scaled = gain ? multiply(x, alongAxis(gain, x, axis)) : x;
  return shift ? add(scaled, alongAxis(shift, x, axis)) : scaled;
}

export interface Statistics {
  mean: Value;
  variance: Value;
  epsilon: number;
  gain?: Value;
  shift?: Value;
}

/** As one product and one sum, which engines fold into a convolution before it. */
export function batchNorm(x: Value, { mean, variance, epsilon, gain, shift }: Statistics, axis = 1): Value {
  const scale = divide(gain ?? 1, sqrt(add(variance, epsilon)));
  return scaleAndShift(x, scale, subtract(shift ?? 0, multiply(mean, scale)), axis);
}

/** Gives a mean of 0 and a variance of 1 over the axes, as layer, group and instance norms do. */
export function standardise(x: Value, axes: number[], epsilon: number): Value {
  const centred = subtract(x, reduce('ReduceMean', x, axes));
  return divide(centred, sqrt(add(reduce('ReduceMean', squared(centred), axes), epsilon)));
}

/** `x` is channels-first. */
export const groupNorm = (x: Value, groups: number, epsilon: number): Value =>
  reshape(standardise(reshape(x, [0, groups, -1]), [2], epsilon), shapeOf(x));

export const sumOfSquares = (x: Value, axes: number[], keeps = true): Value =>
  reduce('ReduceSum', squared(x), axes, keeps);

/** Divides by the Euclidean norm over the axes. `guard` applies `epsilon` to its square. */
export const unitLength = (x: Value, axes: number[], epsilon = 1e-12, guard = max): Value =>
  divide(x, sqrt(guard(sumOfSquares(x, axes), epsilon)));

/** Across the `size` nearest channels of [N,C,H,W], or with `isSpatial` the nearest size × size pixels. */
export function localMeanSquare(x: Value, size: number, isSpatial = false): Value {
  const kernel = isSpatial ? [1, size, size] : [size, 1, 1];
  const pads = [...kernel, ...kernel].map((length) => length >> 1);
  const mean = emit('AveragePool', [unsqueeze(squared(x), [1])], { kernel_shape: kernel, pads, count_include_pad: 1 });
  return squeeze(mean, [1]);
}
