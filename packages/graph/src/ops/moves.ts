// Operators that rearrange, join or repeat elements.
import { invalid } from '../errors';
import { concatenate, contiguous, gather } from '../tensor/move';
import { broadcast, transposed, type View } from '../tensor/view';
import { axisIn, broadcastShapes, count, type Dim, isKnown, mayEqual, show, total } from './dims';
import { dimsIn, listOf } from './operands';
import type { Operand, Operator, Operators } from './operator';

const orderOf = ({ shape }: Operand, perm?: number[]): number[] => perm ?? count(shape.length).reverse();

const transpose: Operator<{ perm: number[] }> = {
  moves: 1,
  infer([x], { attributes }) {
    const perm = orderOf(x, attributes.perm);
    if (perm.length !== x.shape.length || !perm.every((_, axis) => perm.includes(axis)))
      invalid(`[${perm}] is no order for the axes of ${show(x.shape)}`);
    return { shape: perm.map((axis) => x.shape[axis] as Dim) };
  },
  evaluate: ([x], { attributes }) => transposed(x, orderOf(x, attributes.perm)),
};

const concat: Operator<{ axis: number }> = {
  moves: Infinity,
  infer(inputs, { attributes }) {
    const [first, parts] = [inputs[0], inputs as Operand[]];
    const axis = axisIn(first.shape.length, attributes.axis);
    const shape = first.shape.map((dim, at) => {
      const dims = parts.map((part) => part.shape[at] as Dim);
      return at === axis ? total(dims) : (dims.find(isKnown) ?? dim);
    });
    for (const { type, shape: own } of parts) {
      const fits = own.length === shape.length && own.every((dim, at) => at === axis || mayEqual(dim, shape[at]));
      if (!fits || type !== first.type)
        invalid(`${first.type} ${show(first.shape)} and ${type} ${show(own)} differ in size or type`);
    }
    return { shape };
  },
  evaluate: (parts, { attributes }, { shape }) => concatenate(parts as View[], axisIn(shape.length, attributes.axis)),
};

const gatherOperator: Operator<{ axis: number }> = {
  moves: 1,
  infer([{ shape }, indices], { attributes }) {
    const axis = axisIn(shape.length, attributes.axis ?? 0);
    const length = shape[axis];
    if (isKnown(length) && listOf(indices)?.some((index) => isKnown(index) && (index < -length || index >= length)))
      invalid(`an index is outside ${show(shape)}`);
    return { shape: shape.toSpliced(axis, 1, ...(indices as Operand).shape) };
  },
  evaluate: ([x, indices], { attributes }, { shape }) => ({
    shape,
    data: gather(x, axisIn(x.shape.length, attributes.axis ?? 0), contiguous(indices as View)).data,
  }),
};

export const MOVES: Operators = {
  Transpose: transpose,
  Concat: concat,
  Gather: gatherOperator,
  Expand: {
    moves: 1,
    infer: ([x, target]) => ({ shape: broadcastShapes([x.shape, dimsIn(target)]) }),
    evaluate: ([x], _, { shape }) => broadcast(x, shape),
  },
};
