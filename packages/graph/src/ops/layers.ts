// Matrix products and recurrent layers.
import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';
import { allocateNumbers } from '../tensor/cast';
import { map } from '../tensor/map';
import { matmul } from '../tensor/matmul';
import { transposed, type View } from '../tensor/view';
import { broadcastShapes, type Dim, mayEqual, show, unknown } from './dims';
import { type Inputs, type Operand, type Operator, type Operators, sameAsInput } from './operator';

const swapped = <Item>(items: Item[]): Item[] => [...items.slice(0, -2), ...items.slice(-2).reverse()];

/** The shape of a × b, by NumPy's rule: a vector is a matrix whose added axis is dropped again. */
function productShape([a, b]: Inputs<Operand>, isTransposed: (number | undefined)[] = []): Dim[] {
  if (!b) return invalid('an input is missing');
  const [left, right] = [a, b].map(({ shape }, at) => (isTransposed[at] ? swapped(shape) : shape)) as [Dim[], Dim[]];
  const inner = right.at(-2) ?? right[0];
  if (left.length === 0 || inner === undefined || !mayEqual(left.at(-1), inner) || a.type !== b.type)
    invalid(`${a.type} ${show(a.shape)} cannot be multiplied by ${b.type} ${show(b.shape)}`);
  const batch = broadcastShapes([left.slice(0, -2), right.slice(0, -2)]);
  return [...batch, ...left.slice(-2, -1), ...right.slice(1).slice(-1)];
}

const gemm: Operator<{ transA: number; transB: number; alpha: number; beta: number }> = {
  infer(inputs, { attributes: { transA, transB } }) {
    const shape = productShape(inputs, [transA, transB]);
    const withBias = broadcastShapes([shape, inputs[2]?.shape ?? []]);
    const fits = withBias.length === shape.length && withBias.every((length, axis) => mayEqual(length, shape[axis]));
    return fits ? { shape } : invalid(`it gives ${show(shape)}, which does not suit its bias`);
  },
  evaluate([a, b, bias], { attributes: { transA, transB, alpha = 1, beta = 1 } }, output) {
    const turned = (view: View, isTransposed?: number): View =>
      isTransposed ? transposed(view, swapped([...view.shape.keys()])) : view;
    const data = matmul(turned(a, transA), turned(b as View, transB), new Float64Array(sizeOf(output.shape)));
    const result = { shape: output.shape, data };
    return bias && beta !== 0
      ? map((x, c) => alpha * x + beta * c, [result, bias], output)
      : map((x) => alpha * x, [result], output);
  },
};

/** The first output has every step's state, and the others have the last step's. */
const recurrent: Operator<{ hidden_size: number; direction: string; layout: number }> = {
  infer([x], { attributes: { hidden_size: size = unknown(), direction, layout }, index }) {
    const [first, second] = x.shape as [Dim, Dim];
    const directions = direction === 'bidirectional' ? 2 : 1;
    if (layout) return { shape: [first, ...(index === 0 ? [second] : []), directions, size] };
    return { shape: [...(index === 0 ? [first] : []), directions, second, size] };
  },
};

export const LAYERS: Operators = {
  MatMul: {
    infer: (inputs) => ({ shape: productShape(inputs) }),
    evaluate: ([a, b], _, { type, shape }) => ({
      shape,
      data: matmul(a, b as View, allocateNumbers(type, sizeOf(shape))),
    }),
  },
  Gemm: gemm,
  Identity: { ...sameAsInput, moves: 1, evaluate: ([x]) => x },
  LSTM: recurrent,
  GRU: recurrent,
  RNN: recurrent,
};
