import { axisIn } from '@inferloom/graph/build/dims';
import { cast, multiply } from '@inferloom/graph/build/elementwise';
import { squared } from '@inferloom/graph/build/normalisation';
import { reduce, topK } from '@inferloom/graph/build/reduce';
import { flat } from '@inferloom/graph/build/reshape';
import { emit, scalar, type Value } from '@inferloom/graph/build/value';
import { axesAt, axisAt, type Operator, type Operators } from './operands';

/** ONNX Runtime reduces no booleans, and few kinds of small integer. */
const reducing =
  (op: string): Operator =>
  (operands) => {
    const x = operands.input();
    const wide = /^(bool|u?int(8|16))$/.test(x.type) ? cast(x, 'int32') : x;
    return cast(reduce(op, wide, axesAt(operands, 1), operands.attributes.flag('keep_dims')), x.type);
  };

const locating =
  (op: string): Operator =>
  (operands) => {
    const given = operands.input();
    const x: Value = given.type.startsWith('float') ? given : cast(given, given.type === 'int64' ? 'float64' : 'int32');
    const axis = axisIn(x.shape.length, axisAt(operands, 1));
    const found = emit(op, [x], { axis, keepdims: 0 }, { type: 'int64', shape: x.shape.toSpliced(axis, 1) });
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
  ArgMax: locating('ArgMax'),
  ArgMin: locating('ArgMin'),
  L2Loss: ({ input }) => multiply(reduce('ReduceSum', flat(squared(input())), [0], false), 0.5),
  Cumsum(operands) {
    const { input, attributes } = operands;
    const axis = scalar('int64', axisIn(input().shape.length, axisAt(operands, 1)));
    return emit('CumSum', [input(), axis], {
      exclusive: Number(attributes.flag('exclusive')),
      reverse: Number(attributes.flag('reverse')),
    });
  },
  TopKV2({ input, attributes }) {
    // Sorted is one of the orders that "unsorted" allows.
    attributes.ignore('sorted');
    const [values, indices] = topK(input(), input(1), -1);
    return [values, cast(indices, attributes.type('index_type', 'int32'))];
  },
};
