// Operators that select or place elements by index.
import { invalid, unsupported } from '../errors';
import { axisIn, type Dim, isKnown, show, unknown } from './dims';
import { type Operand, type Operator, type Operators, sameAsInput } from './operator';

const shapeOf = (operand: Operand | undefined): Dim[] => operand?.shape ?? invalid('an input is missing');

const gatherNd: Operator<{ batch_dims: number }> = {
  infer([x, indices], { attributes: { batch_dims: batch = 0 } }) {
    const shape = shapeOf(indices);
    const depth = shape.at(-1) ?? invalid('its indices are a scalar');
    if (!isKnown(depth)) return unsupported('a shape whose rank only a run settles');
    if (batch + depth > x.shape.length) invalid(`indices of ${show(shape)} do not suit ${show(x.shape)}`);
    return { shape: [...shape.slice(0, -1), ...x.shape.slice(batch + depth)] };
  },
};

const compress: Operator<{ axis: number }> = {
  infer: ([{ shape }], { attributes: { axis } }) => ({
    shape: axis === undefined ? [unknown()] : shape.with(axisIn(shape.length, axis), unknown()),
  }),
};

export const INDEXING: Operators = {
  GatherND: gatherNd,
  GatherElements: { infer: ([, indices]) => ({ shape: shapeOf(indices) }) },
  ScatterND: sameAsInput,
  ScatterElements: sameAsInput,
  ReverseSequence: sameAsInput,
  Compress: compress,
  NonZero: { infer: ([x]) => ({ type: 'int64', shape: [x.shape.length, unknown()] }) },
  NonMaxSuppression: { infer: () => ({ type: 'int64', shape: [unknown(), 3] }) },
};
