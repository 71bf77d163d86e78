import { sizeOf } from '@inferloom/core';
import { isFloat } from '../tensor/cast';
import { contiguous } from '../tensor/move';
import { around } from '../tensor/offsets';
import { max, norm, reduce, softmax, sum } from '../tensor/reduce';
import type { NumberArray } from '../tensor/view';
import { axisIn, count } from './dims';
import { knownList, scalarIn } from './operands';
import { type Call, type Inputs, type Operand, type Operator, type Operators, sameAsInput } from './operator';

type Reduction = { axes: number[]; keepdims: number; noop_with_empty_axes: number };

function reducedAxes([{ shape }, axes]: Inputs<Operand>, { attributes }: Call<Reduction>): number[] {
  const listed = knownList(axes, attributes.axes)?.map((axis) => axisIn(shape.length, axis)) ?? [];
  const isAll = listed.length === 0 && !attributes.noop_with_empty_axes;
  return count(shape.length).filter((axis) => isAll || listed.includes(axis));
}

const reduction = (combine: (row: NumberArray) => number): Operator<Reduction> => ({
  infer(inputs, call) {
    const [axes, kept] = [reducedAxes(inputs, call), call.attributes.keepdims === 0 ? [] : 1];
    return { shape: inputs[0].shape.flatMap((dim, axis) => (axes.includes(axis) ? kept : dim)) };
  },
  evaluate: (inputs, call, { type, shape }) => ({
    shape,
    data: reduce(inputs[0], reducedAxes(inputs, call), isFloat(type) ? combine : (row) => Math.trunc(combine(row))),
  }),
});

const softmaxOperator: Operator<{ axis: number }> = {
  ...sameAsInput,
  evaluate([x], { attributes, opset }, { shape }) {
    // Before opset 13 it runs over every axis from the given one on.
    const axis = axisIn(shape.length, attributes.axis ?? (opset < 13 ? 1 : -1));
    const end = opset < 13 ? shape.length : axis + 1;
    return { shape, data: softmax(contiguous(x), sizeOf(shape.slice(axis, end)), sizeOf(shape.slice(end))) };
  },
};

const indexOfExtreme: Operator<{ axis: number; keepdims: number }> = {
  infer: ([{ shape }], { attributes: { axis = 0, keepdims = 1 } }) => ({
    type: 'int64',
    shape: shape.toSpliced(axisIn(shape.length, axis), 1, ...(keepdims ? [1] : [])),
  }),
};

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
  ReduceSum: reduction(sum),
  ReduceMean: reduction((row) => sum(row) / row.length),
  ReduceMax: reduction(max),
  ReduceMin: reduction((row) => (row as Float32Array).reduce((least, x) => Math.min(least, x), Infinity)),
  ReduceProd: reduction((row) => (row as Float32Array).reduce((result, x) => result * x, 1)),
  ReduceL1: reduction((row) => sum(row.map(Math.abs))),
  ReduceL2: reduction(norm),
  Softmax: softmaxOperator,
  LogSoftmax: sameAsInput,
  CumSum: cumulativeSum,
  ArgMax: indexOfExtreme,
  ArgMin: indexOfExtreme,
};
