import { sizeOf } from '@inferloom/core';
import { isFloat } from '../tensor/cast';
import { map } from '../tensor/map';
import { contiguous } from '../tensor/move';
import { around } from '../tensor/offsets';
import { argMax, max, norm, reduce, softmax, sum } from '../tensor/reduce';
import type { NumberArray, View } from '../tensor/view';
import { axisIn, count, isKnown, unknown } from './dims';
import { knownList, listOf, scalarIn } from './operands';
import {
  type Call,
  type Evaluated,
  type Inputs,
  type Operand,
  type Operator,
  type Operators,
  sameAsInput,
} from './operator';

type Reduction = { axes: number[]; keepdims: number; noop_with_empty_axes: number };

const sumOf = (row: NumberArray, term: (x: number) => number): number =>
  (row as Float32Array).reduce((total, x) => total + term(x), 0);

function reducedAxes([{ shape }, axes]: Inputs<Operand>, { attributes }: Call<Reduction>): number[] {
  const listed = knownList(axes, attributes.axes)?.map((axis) => axisIn(shape.length, axis)) ?? [];
  const isAll = listed.length === 0 && !attributes.noop_with_empty_axes;
  return count(shape.length).filter((axis) => isAll || listed.includes(axis));
}

const reduction = (combine: (row: NumberArray) => number): Operator<Reduction> => ({
  infer(inputs, call) {
    const [{ shape }, given] = inputs;
    // Whichever axes a run gives, the rank stays.
    if (given && call.attributes.keepdims !== 0 && !listOf(given)?.every(isKnown))
      return { shape: shape.map((dim) => (dim === 1 ? 1 : unknown())) };
    const [axes, kept] = [reducedAxes(inputs, call), call.attributes.keepdims === 0 ? [] : 1];
    return { shape: shape.flatMap((dim, axis) => (axes.includes(axis) ? kept : dim)) };
  },
  evaluate: (inputs, call, { type, shape }) => ({
    shape,
    data: reduce(inputs[0], reducedAxes(inputs, call), isFloat(type) ? combine : (row) => Math.trunc(combine(row))),
  }),
});

/** The logarithm of the sum of e to each element less the largest. That one's 1 is left out, so that it swamps nothing. */
function logExcess(row: NumberArray): number {
  const best = argMax(row);
  const most = row[best] as number;
  return Math.log1p((row as Float32Array).reduce((total, x, i) => total + (i === best ? 0 : Math.exp(x - most)), 0));
}

function logSumExp(row: NumberArray): number {
  const most = max(row);
  return Number.isFinite(most) ? most + logExcess(row) : most;
}

/** An operator on the rows along an axis, which it is given as the middle one of three. */
const onRows = (compute: (x: Evaluated) => View): Operator<{ axis: number }> => ({
  ...sameAsInput,
  evaluate([x], { attributes, opset }, { type, shape }) {
    // Before opset 13 it runs over every axis from the given one on.
    const axis = axisIn(shape.length, attributes.axis ?? (opset < 13 ? 1 : -1));
    const [outer, length, inner] = around(shape, axis);
    const lengths = opset < 13 ? [outer, length * inner, 1] : [outer, length, inner];
    return { shape, data: contiguous(compute({ type, shape: lengths, data: contiguous(x) })) };
  },
});

function logSoftmax(x: Evaluated): View {
  const perRow = (combine: (row: NumberArray) => number): View => ({
    shape: x.shape.with(1, 1),
    data: reduce(x, [1], combine),
  });
  return map((value, most, log) => value - most - log, [x, perRow(max), perRow(logExcess)], x);
}

const indexOfExtreme = (sign: number): Operator<Record<'axis' | 'keepdims' | 'select_last_index', number>> => ({
  infer: ([{ shape }], { attributes: { axis = 0, keepdims = 1 } }) => ({
    type: 'int64',
    shape: shape.toSpliced(axisIn(shape.length, axis), 1, ...(keepdims ? [1] : [])),
  }),
  evaluate([x], { attributes: { axis = 0, select_last_index: isLast } }, { shape }) {
    const signed = map((value) => sign * value, [x], { type: 'float64', shape: x.shape });
    const best = (row: NumberArray): number => (isLast ? row.length - 1 - argMax(row.toReversed()) : argMax(row));
    return { shape, data: reduce(signed, [axisIn(x.shape.length, axis)], best) };
  },
});

const cumulativeSum: Operator<{ exclusive: number; reverse: number }> = {
  ...sameAsInput,
  evaluate([x, axis], { attributes: { exclusive, reverse } }, { shape }) {
    const [outer, length, inner] = around(shape, axisIn(shape.length, scalarIn(axis)));
    const data = contiguous(x).slice();
    for (let line = 0; line < outer * inner; line++) {
      for (let step = 0, total = 0; step < length; step++) {
        const at = (Math.floor(line / inner) * length + (reverse ? length - 1 - step : step)) * inner + (line % inner);
        const before = total;
        total += data[at] as number;
        data[at] = exclusive ? before : total;
      }
    }
    return { shape, data };
  },
};

export const REDUCTIONS: Operators = {
  Size: {
    infer: () => ({ type: 'int64', shape: [] }),
    evaluate: ([{ shape }]) => ({ shape: [], data: Float64Array.of(sizeOf(shape)) }),
  },
  ReduceSum: reduction(sum),
  ReduceMean: reduction((row) => sum(row) / row.length),
  ReduceMax: reduction(max),
  ReduceMin: reduction((row) => (row as Float32Array).reduce((least, x) => Math.min(least, x), Infinity)),
  ReduceProd: reduction((row) => (row as Float32Array).reduce((result, x) => result * x, 1)),
  ReduceL1: reduction((row) => sumOf(row, Math.abs)),
  ReduceL2: reduction(norm),
  ReduceSumSquare: reduction((row) => sumOf(row, (x) => x * x)),
  ReduceLogSum: reduction((row) => Math.log(sum(row))),
  ReduceLogSumExp: reduction(logSumExp),
  Softmax: onRows(({ shape, data }) => ({ shape, data: softmax(data, shape[1], shape[2]) })),
  LogSoftmax: onRows(logSoftmax),
  CumSum: cumulativeSum,
  ArgMax: indexOfExtreme(1),
  ArgMin: indexOfExtreme(-1),
};
