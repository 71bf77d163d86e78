import { cast, multiply } from '@inferloom/graph/build/elementwise';
import { squared } from '@inferloom/graph/build/normalisation';
import { cumSum, reduce, topK } from '@inferloom/graph/build/reduce';
import { flat } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { emit } from '@inferloom/graph/build/value';
import { axisIn } from '@inferloom/graph/ops/dims';
import { widened } from './logic';
import { axesAt, axisAt, type Operator, type Operators } from './operands';

const reducing =
  (op: string): Operator =>
  (operands) => {
    const x = operands.input();
    return cast(reduce(op, widened(x), axesAt(operands, 1), operands.attributes.flag('keep_dims')), x.type);
  };

const argExtreme =
  (op: string): Operator =>
  (operands) => {
    const given = operands.input();
    const x: Value = given.type.startsWith('float') ? given : cast(given, given.type === 'int64' ? 'float64' : 'int32');
    const axis = axisIn(x.shape.length, axisAt(operands, 1));
    const found = emit(op, [x], { axis, keepdims: 0 });
    return cast(found, operands.attributes.type('output_type', 'int64'));
  };

export const REDUCTION: Operators = {
  Sum: reducing('ReduceSum'),
  Mean: reducing('ReduceMean'),
  Prod: reducing('ReduceProd'),
  Max: reducing('ReduceMax'),
  Min: reducing('ReduceMin'),
  Any: reducing('ReduceMax'),
  All: reducing('ReduceMin'),
  EuclideanNorm: reducing('ReduceL2'),
  ArgMax: argExtreme('ArgMax'),
  ArgMin: argExtreme('ArgMin'),
  L2Loss: ({ input }) => multiply(reduce('ReduceSum', flat(squared(input())), [0], false), 0.5),
  Cumsum(operands) {
    const { input, attributes } = operands;
    return cumSum(input(), axisAt(operands, 1), {
      exclusive: attributes.flag('exclusive'),
      reverse: attributes.flag('reverse'),
    });
  },
  TopKV2({ input, attributes }) {
    // Sorted is one of the orders that "unsorted" allows.
    attributes.ignore('sorted');
    const [values, indices] = topK(input(), input(1), -1);
    return [values, cast(indices, attributes.type('index_type', 'int32'))];
  },
};
