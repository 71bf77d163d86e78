import { sizeOf } from '@inferloom/core';
import { divide, map } from '../tensor/map';
import { contiguous } from '../tensor/move';
import { offsetsOf } from '../tensor/offsets';
import { stridesOf, type View } from '../tensor/view';
import { linksOf, pool } from '../tensor/windows';
import { count } from './dims';
import type { Call, Evaluated, Operator, Operators } from './operator';
import { REDUCTIONS } from './reductions';
import { outputLengths, sweepsOf, type WindowAttributes } from './windows';

type Attributes = WindowAttributes & Record<'count_include_pad' | 'storage_order' | 'p', number>;
type Sweeps = ReturnType<typeof sweepsOf>;

/** MaxPool's second output holds indices. */
const pooling = (
  compute: (x: View, sweeps: Sweeps, call: Call<Attributes>, output: Omit<Evaluated, 'data'>) => View,
): Operator<Attributes> => ({
  isCostly: true,
  infer: ([x], { attributes, index }) => ({
    type: index === 0 ? x.type : 'int64',
    shape: [...x.shape.slice(0, 2), ...outputLengths(x, attributes.kernel_shape ?? [], attributes)],
  }),
  evaluate([x], call, output) {
    const sweeps = sweepsOf(x.shape, call.attributes.kernel_shape ?? [], call.attributes, output.shape);
    return compute({ shape: x.shape, data: contiguous(x) }, sweeps, call, output);
  },
});

const maxPool = pooling((x, sweeps, { attributes, index }, output) => {
  const valueAt = (at: number): number => x.data[at] ?? -Infinity;
  const isBetter = (best: number, at: number): boolean =>
    best < 0 || valueAt(at) > valueAt(best) || Number.isNaN(valueAt(at));
  const places = pool(x, linksOf(sweeps), output.shape, -1, (best, at) => (isBetter(best, at) ? at : best));
  if (index === 0) return map(valueAt, [places], output);
  if (!attributes.storage_order) return places;
  const lengths = x.shape.slice(2);
  const columnMajor = offsetsOf(lengths, stridesOf({ shape: lengths.toReversed() }).reverse());
  const area = sizeOf(lengths);
  return map((at) => at - (at % area) + (columnMajor[at % area] as number), [places], output);
});

const averagePool = pooling((x, sweeps, { attributes }, output) => {
  const links = linksOf(sweeps);
  const sums = pool(x, links, output.shape, 0, (sum, at) => sum + (x.data[at] as number));
  const padded = sweeps.map((sweep) => ({ ...sweep, before: 0, length: sweep.before + sweep.length + sweep.after }));
  const counted = attributes.count_include_pad ? linksOf(padded) : links;
  return map(divide, [sums, pool(x, counted, [1, 1, ...output.shape.slice(2)], 0, (taps) => taps + 1)], output);
});

const lpPool = pooling((x, sweeps, { attributes: { p = 2 } }, output) => {
  const sums = pool(x, linksOf(sweeps), output.shape, 0, (sum, at) => sum + Math.abs(x.data[at] as number) ** p);
  return map((sum) => sum ** (1 / p), [sums], output);
});

const globalPool = (reduction: string): Operator => ({
  infer: ([{ shape }]) => ({ shape: shape.map((dim, axis) => (axis < 2 ? dim : 1)) }),
  evaluate([x], call, output) {
    const attributes = { axes: count(x.shape.length).slice(2), noop_with_empty_axes: 1 };
    return REDUCTIONS[reduction]?.evaluate?.([x], { ...call, attributes }, output) as View;
  },
});

export const POOLS: Operators = {
  MaxPool: maxPool,
  AveragePool: averagePool,
  LpPool: lpPool,
  GlobalMaxPool: globalPool('ReduceMax'),
  GlobalAveragePool: globalPool('ReduceMean'),
};
