import * as g from '@inferloom/graph/build';
import { axisIn, type Value } from '@inferloom/graph/build';
import { axesAt, axisAt } from '../../layer-inputs';
import { forOperators } from '../../tables';
import { widened } from './logic';
import type { Operator, Operators } from './operands';

const reducing =
  (op: string): Operator =>
  (operands) => {
    const x = operands.input();
    return g.cast(g.reduce(op, widened(x), axesAt(operands, 1), operands.attributes.flag('keep_dims')), x.type);
  };

const argExtreme =
  (op: string): Operator =>
  (operands) => {
    const given = operands.input();
    const x: Value = given.type.startsWith('float')
      ? given
      : g.cast(given, given.type === 'int64' ? 'float64' : 'int32');
    const axis = axisIn(x.shape.length, axisAt(operands, 1));
    const found = g.emit(op, [x], { axis, keepdims: 0 });
    return g.cast(found, operands.attributes.type('output_type', 'int64'));
  };

export const REDUCTION: Operators = {
  ...forOperators('Sum Mean Prod Max Min Any=Max All=Min EuclideanNorm=L2', (op) => reducing(`Reduce${op}`)),
  ...forOperators('ArgMax ArgMin', argExtreme),
  L2Loss: ({ input }) => g.multiply(g.reduce('ReduceSum', g.flat(g.squared(input())), [0], false), 0.5),
  Cumsum(operands) {
    const [exclusive, reverse] = ['exclusive', 'reverse'].map((name) => operands.attributes.flag(name));
    return g.cumSum(operands.input(), axisAt(operands, 1), { exclusive, reverse });
  },
  TopKV2({ input, attributes }) {
    // Sorted is one of the orders that "unsorted" allows.
    attributes.ignore('sorted');
    const [values, indices] = g.topK(input(), input(1), -1);
    return [values, g.cast(indices, attributes.type('index_type', 'int32'))];
  },
};
