import { sizeOf } from '@inferloom/core';
import { isFloat } from '../tensor/cast';
import { contiguous } from '../tensor/move';
import { max, norm, reduce, softmax, sum } from '../tensor/reduce';
import type { NumberArray } from '../tensor/view';
import { axisIn, count, unknown } from './dims';
import { dimsIn, knownList } from './operands';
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

const topK: Operator<{ axis: number; k: number }> = {
  infer: ([{ type, shape }, k], { attributes, index }) => ({
    type: index === 0 ? type : 'int64',
    shape: shape.with(axisIn(shape.length, attributes.axis ?? -1), attributes.k ?? dimsIn(k)[0] ?? unknown()),
  }),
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
  CumSum: sameAsInput,
  ArgMax: indexOfExtreme,
  ArgMin: indexOfExtreme,
  TopK: topK,
};
