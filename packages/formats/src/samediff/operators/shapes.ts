import * as g from '@inferloom/graph/build';
import { count, unsupported, type Value } from '@inferloom/graph/build';
import { words } from '../../tables';
import { translateOperator } from '../../tensorflow/operators/all';
import {
  asTensorFlow,
  axesAt,
  integerAt,
  likeTensorFlow,
  listAt,
  type Operands,
  type Operators,
  promoted,
} from './operands';

/** A reshape's first argument may be its order: the letter's code, negated. */
const [ROW_MAJOR, COLUMN_MAJOR] = [-99, -102];

/** The lists that follow the tensor, or else equal parts of the integer arguments from `start` on. */
function lists({ inputs, integers: own }: Operands, parts: number, start = 0): Value[] {
  const length = (own.length - start) / parts;
  if (inputs.length > 1) return inputs.slice(1);
  return count(parts).map((part) => g.integers(own.slice(start + part * length, start + (part + 1) * length)));
}

function permute(operands: Operands): Value {
  const { x } = operands;
  const order = axesAt(operands, 1);
  return order.length > 0 ? asTensorFlow('Transpose', [x, g.integers(order)]) : g.transpose(x);
}

export const SHAPES: Operators = {
  ...likeTensorFlow('expand_dims=ExpandDims tile reverse=ReverseV2', (operands) => [operands.x, listAt(operands, 1)]),
  'permute transpose': permute,
  shape_of: ({ x }) => g.shapeOf(x),
  size_at: (operands) => g.gather(g.shapeOf(operands.x), integerAt(operands, 0), 0),
  reshape({ x, inputs, integers: own }) {
    if (own[0] === COLUMN_MAJOR) unsupported('a reshape in column-major order');
    return g.reshape(x, inputs[1] ? g.flat(inputs[1]) : own.slice(Number(own[0] === ROW_MAJOR)), false);
  },
  squeeze: (operands) => asTensorFlow('Squeeze', [operands.x], { squeeze_dims: axesAt(operands, 1) }),
  // The flag says that the last input is the axis.
  concat: (operands) =>
    operands.flags[0]
      ? asTensorFlow('ConcatV2', operands.inputs)
      : g.concat(promoted(operands.inputs), integerAt(operands, 0)),
  stack: ({ inputs, integers: [axis = 0] }) => asTensorFlow('Pack', inputs, { axis }),
  unstack: ({ x, results, integers: [axis = 0] }) => translateOperator('Unpack', [x], { axis, num: results.length }),
  split({ x, inputs, results, integers: [, axis = 0] }) {
    const operands =
      inputs.length === 1 ? [g.scalar('int32', axis), x] : x.shape.length === 0 ? inputs : inputs.toReversed();
    return translateOperator('Split', operands, { num_split: results.length });
  },
  slice: (operands) => asTensorFlow('Slice', [operands.x, ...lists(operands, 2)]),
  strided_slice(operands) {
    const names = words('begin ellipsis end new_axis shrink_axis');
    const masks = names.map((name, at) => [`${name}_mask`, integerAt(operands, at)]);
    return asTensorFlow('StridedSlice', [operands.x, ...lists(operands, 3, masks.length)], Object.fromEntries(masks));
  },
  gather: ({ x, inputs, integers: [axis = 0, ...indices] }) =>
    g.gather(x, inputs[1] ?? g.integers(indices), inputs[2] ? g.numberIn(inputs[2], 'an axis') : axis),
  onehot({ x, inputs, integers: [axis = -1, depth = 0], floats: [on = 1, off = 0] }) {
    const fixed = [x, g.scalar('int32', depth), g.scalar('float32', on), g.scalar('float32', off)];
    return asTensorFlow('OneHot', [...inputs, ...fixed.slice(inputs.length)], { axis });
  },
  pad({ x, input, inputs, integers: [mode = 0], floats: [fillValue = 0] }) {
    if (mode === 0) return asTensorFlow('PadV2', [x, input(1), inputs[2] ?? g.scalar(x.type, fillValue)]);
    return asTensorFlow('MirrorPad', [x, input(1)], { mode: mode === 1 ? 'REFLECT' : 'SYMMETRIC' });
  },
};
