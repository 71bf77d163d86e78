import { axisIn, count } from '../ops/dims';
import type { Operand } from './elementwise';
import { add, apply, divide, multiply, subtract } from './elementwise';
import { reduce } from './reduce';
import { reshape, squeeze, unsqueeze } from './reshape';
import type { Value } from './value';
import { emit } from './value';

export const squared = (x: Value): Value => multiply(x, x);
export const sqrt = (x: Operand): Value => apply('Sqrt', [x]);

/** Shapes a list so that it broadcasts along one axis of `x`. */
export function alongAxis(list: Value, x: Value, axis = 1): Value {
  const rank = x.shape.length;
  return reshape(list, [-1, ...count(rank - 1 - axisIn(rank, axis)).fill(1)]);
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
  return add(multiply(x, alongAxis(scale, x, axis)), alongAxis(subtract(shift ?? 0, multiply(mean, scale)), x, axis));
}

/** Gives a mean of 0 and a variance of 1 over the axes, as layer, group and instance norms do. */
export function standardise(x: Value, axes: number[], epsilon: number): Value {
  const centred = subtract(x, reduce('ReduceMean', x, axes));
  return divide(centred, sqrt(add(reduce('ReduceMean', squared(centred), axes), epsilon)));
}

/** Across the `size` nearest channels of [N,C,H,W], or with `isSpatial` the nearest size × size pixels. */
export function localMeanSquare(x: Value, size: number, isSpatial = false): Value {
  const kernel = isSpatial ? [1, size, size] : [size, 1, 1];
  const pads = [...kernel, ...kernel].map((length) => length >> 1);
  const mean = emit('AveragePool', [unsqueeze(squared(x), [1])], { kernel_shape: kernel, pads, count_include_pad: 1 });
  return squeeze(mean, [1]);
}
