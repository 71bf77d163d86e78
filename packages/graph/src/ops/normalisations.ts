import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';
import { interpolate, type Tap } from '../tensor/interpolate';
import { map, multiply } from '../tensor/map';
import { contiguous } from '../tensor/move';
import { norm, reduce, sum } from '../tensor/reduce';
import type { NumberArray, View } from '../tensor/view';
import { axisIn, broadcastShapes, count, isSameShape, show } from './dims';
import { alongAxis, required } from './operands';
import { type Evaluated, type Operator, type Operators, sameAsInput } from './operator';

const EPSILON = 1e-5;

const mean = (row: NumberArray): number => sum(row) / row.length;

function variance(row: NumberArray, centre = mean(row)): number {
  return (row as Float32Array).reduce((total, x) => total + (x - centre) ** 2, 0) / row.length;
}

/** One number for each block of the axes from `first` on, shaped to broadcast against them. */
const statistic = (x: View, first: number, combine: (row: NumberArray) => number): View => ({
  shape: x.shape.map((length, axis) => (axis < first ? length : 1)),
  data: reduce(x, count(x.shape.length).slice(first), combine),
});

const inverseDeviation = (x: View, first: number, epsilon = EPSILON, centre?: number): View =>
  statistic(x, first, (row) => 1 / Math.sqrt(variance(row, centre) + epsilon));

const standardised = (x: Evaluated, first: number, epsilon?: number): View =>
  map(
    (value, centre, by) => (value - centre) * by,
    [x, statistic(x, first, mean), inverseDeviation(x, first, epsilon)],
    x,
  );

function affine(x: View, scale: View, bias: View | undefined, output: Omit<Evaluated, 'data'>): View {
  if (!isSameShape(broadcastShapes([x.shape, scale.shape, bias?.shape ?? []]), x.shape))
    invalid(`its scale or its bias is larger than ${show(x.shape)}`);
  return bias
    ? map((value, by, plus) => value * by + plus, [x, scale, bias], output)
    : map(multiply, [x, scale], output);
}

/** Its other outputs are the mean and the inverse of the deviation. */
const layer: Operator<{ axis: number; epsilon: number }> = {
  infer([{ shape }], { attributes: { axis = -1 }, index }) {
    const first = axisIn(shape.length, axis);
    return index === 0 ? {} : { type: 'float32', shape: shape.map((length, at) => (at < first ? length : 1)) };
  },
  evaluate([x, scale, bias], { attributes: { axis = -1, epsilon }, index }, output) {
    const first = axisIn(x.shape.length, axis);
    if (index === 0) return affine(standardised(x, first, epsilon), required(scale), bias, output);
    return map(
      (value) => value,
      [index === 1 ? statistic(x, first, mean) : inverseDeviation(x, first, epsilon)],
      output,
    );
  },
};

const rootMeanSquare: Operator<{ axis: number; epsilon: number }> = {
  ...sameAsInput,
  evaluate([x, scale], { attributes: { axis = -1, epsilon } }, output) {
    const unit = map(multiply, [x, inverseDeviation(x, axisIn(x.shape.length, axis), epsilon, 0)], output);
    return affine(unit, required(scale), undefined, output);
  },
};

/** Without `num_groups`, each channel is a group. Opset 18 has a scale for each group, and later ones for each channel. */
const grouped: Operator<{ num_groups: number; epsilon: number }> = {
  ...sameAsInput,
  evaluate([x, ...parameters], { attributes }, { type, shape }) {
    const [batch = 0, channels = 0, ...rest] = shape;
    const { num_groups: groups = channels, epsilon } = attributes;
    const [scale, bias] = [required(parameters[0]), required(parameters[1])].map((view) => {
      const data = contiguous(view);
      const fits = channels % groups === 0 && [groups, channels].includes(data.length);
      return fits
        ? { shape: [groups, data.length / groups, 1], data }
        : invalid(`its weights do not suit ${show(shape)}`);
    }) as [View, View];
    const split = { type, shape: [batch, groups, channels / groups, sizeOf(rest)], data: contiguous(x) };
    return { shape, data: contiguous(affine(standardised(split, 2, epsilon), scale, bias, split)) };
  },
};

const batch: Operator<{ epsilon: number; training_mode: number; spatial: number }> = {
  ...sameAsInput,
  supports: ({ attributes, count: outputs }) => outputs === 1 && !attributes.training_mode && attributes.spatial !== 0,
  evaluate([x, ...parameters], { attributes: { epsilon = EPSILON } }, output) {
    const [scale, bias, centre, spread] = count(4).map((at) => alongAxis(required(parameters[at]), x.shape, 1));
    const unit = map((value, m, v) => (value - m) / Math.sqrt(v + epsilon), [x, centre, spread] as View[], output);
    return affine(unit, scale as View, bias, output);
  },
};

const lp: Operator<{ axis: number; p: number }> = {
  ...sameAsInput,
  evaluate([x], { attributes: { axis = -1, p = 2 } }, output) {
    const along = axisIn(x.shape.length, axis);
    const data = reduce(x, [along], p === 1 ? (row) => sum(row.map(Math.abs)) : norm);
    return map(
      (value, length) => (length === 0 ? 0 : value / length),
      [x, { shape: x.shape.with(along, 1), data }],
      output,
    );
  },
};

const localResponse: Operator<Record<'size' | 'alpha' | 'beta' | 'bias', number>> = {
  ...sameAsInput,
  evaluate([x], { attributes: { size = 1, alpha = 1e-4, beta = 0.75, bias = 1 } }, output) {
    const channels = x.shape[axisIn(x.shape.length, 1)] as number;
    const neighbours = count(channels).map((channel) => {
      const [first, last] = [Math.max(0, channel - Math.floor((size - 1) / 2)), channel + Math.ceil((size - 1) / 2)];
      return count(Math.min(channels, last + 1) - first, first).map((other): Tap => [other, 1]);
    });
    const sums = interpolate(map(multiply, [x, x], output), 1, neighbours);
    return map((value, squares) => value / (bias + (alpha / size) * squares) ** beta, [x, sums], output);
  },
};

export const NORMALISATIONS: Operators = {
  LayerNormalization: layer,
  RMSNormalization: rootMeanSquare,
  InstanceNormalization: grouped,
  GroupNormalization: grouped,
  BatchNormalization: batch,
  LpNormalization: lp,
  LRN: localResponse,
};
