// Operators that keep the order of the elements.
import { invalid, unsupported } from '../errors';
import { contiguous } from '../tensor/move';
import { axisIn, count, type Dim, isKnown, mayEqual, product, quotient, show, unknown } from './dims';
import { dimsIn, knownList } from './operands';
import type { Operand, Operator, Operators } from './operator';

type Attributes = { allowzero: number; axis: number; axes: number[] };

const reshaping = (
  shapeOf: (shape: Dim[], second: Operand | undefined, attributes: Partial<Attributes>) => Dim[],
): Operator<Attributes> => ({
  moves: 1,
  infer: ([x, second], { attributes }) => ({ shape: shapeOf(x.shape, second, attributes) }),
  evaluate: ([x], _, { shape }) => ({ shape, data: contiguous(x) }),
});

export const RESHAPES: Operators = {
  Reshape: reshaping((from, pattern, { allowzero }) => {
    const wanted = dimsIn(pattern);
    const fail = (): never => invalid(`${show(from)} cannot take the shape ${show(wanted)}`);
    const shape = wanted.map((dim, axis) => (dim === 0 && !allowzero ? (from[axis] ?? fail()) : dim));
    const [size, open] = [product(from), shape.indexOf(-1)];
    if (open >= 0) {
      const rest = product(shape.toSpliced(open, 1));
      shape[open] = quotient(size, rest) ?? (isKnown(size) && isKnown(rest) ? fail() : unknown());
    }
    return mayEqual(size, product(shape)) && !shape.some((dim) => isKnown(dim) && dim < 0) ? shape : fail();
  }),
  Flatten: reshaping((shape, _, { axis = 1 }) => [product(shape.slice(0, axis)), product(shape.slice(axis))]),
  Squeeze: reshaping((shape, second, attributes) => {
    const axes = knownList(second, attributes.axes)?.map((axis) => axisIn(shape.length, axis));
    if (!axes && !shape.every(isKnown)) unsupported('a shape whose rank only a run settles');
    if (axes?.some((axis) => !mayEqual(shape[axis], 1))) invalid(`${show(shape)} cannot lose the axes ${axes}`);
    return shape.filter((dim, axis) => (axes ? !axes.includes(axis) : dim !== 1));
  }),
  Unsqueeze: reshaping((shape, second, attributes) => {
    const added = knownList(second, attributes.axes) ?? [];
    const [rank, rest] = [shape.length + added.length, [...shape]];
    const axes = added.map((axis) => axisIn(rank, axis));
    return count(rank).map((axis) => (axes.includes(axis) ? 1 : (rest.shift() ?? invalid('an axis is repeated'))));
  }),
};
