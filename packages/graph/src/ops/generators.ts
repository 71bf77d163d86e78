// Operators that make a tensor from a shape or a few numbers.
import type { ElementType } from '@inferloom/core';
import { numbersOf } from '../constants';
import { invalid } from '../errors';
import type { Constant } from '../graph';
import { allocateNumbers, isFloat } from '../tensor/cast';
import { broadcast } from '../tensor/view';
import { type Dim, isKnown, unknown } from './dims';
import { dimsIn } from './operands';
import type { Operand, Operator, Operators } from './operator';

const scalarsIn = (inputs: (Operand | undefined)[]): Dim[] => inputs.flatMap((input) => dimsIn(input));

const range: Operator = {
  infer(inputs) {
    const [from, to, by] = scalarsIn(inputs) as [Dim, Dim, Dim];
    if (by === 0) invalid('a range has a step of 0');
    if (isKnown(from) && isKnown(to) && isKnown(by)) return { shape: [Math.max(0, Math.ceil((to - from) / by))] };
    return { shape: [from === 0 && by === 1 && !isFloat(inputs[0].type) ? to : unknown()] };
  },
  evaluate(inputs, _, { type, shape }) {
    const [from, , by] = scalarsIn(inputs) as [number, number, number];
    return { shape, data: allocateNumbers(type, shape[0] as number).map((_, i) => from + i * by) };
  },
};

/** It reads no element of its input, which so needs no `data`. */
const shapeOperator: Operator<{ start: number; end: number }> = {
  infer: ([x], { attributes: { start, end } }) => ({ type: 'int64', shape: [x.shape.slice(start, end).length] }),
  evaluate: ([x], { attributes: { start, end } }, { shape }) => ({
    shape,
    data: Float64Array.from(x.shape.slice(start, end)),
  }),
};

const constantOfShape: Operator<{ value: Constant }> = {
  supports: ({ attributes: { value } }) => !value || !!numbersOf(value),
  infer: ([shape], { attributes: { value } }) => ({
    type: (value?.type ?? 'float32') as ElementType,
    shape: dimsIn(shape),
  }),
  evaluate: (_, { attributes: { value } }, { type, shape }) =>
    broadcast({ shape: [], data: allocateNumbers(type, 1).fill(numbersOf(value)?.[0] ?? 0) }, shape),
};

export const GENERATORS: Operators = { Range: range, Shape: shapeOperator, ConstantOfShape: constantOfShape };
