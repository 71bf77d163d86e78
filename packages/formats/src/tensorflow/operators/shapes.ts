import { cast, compare, where } from '@inferloom/graph/build/elementwise';
import { lengthOf, numbersIn, ofRank } from '@inferloom/graph/build/known';
import { concat, expand, gather, inverse, shapeFrom, stack, transpose } from '@inferloom/graph/build/move';
import { reduce } from '@inferloom/graph/build/reduce';
import { flat, reshape, shapeOf, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { pad, range } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { emit, list, scalar } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { axisIn, count, isKnown } from '@inferloom/graph/ops/dims';
import { dimsIn } from '@inferloom/graph/ops/operands';
import { axesAt, axisAt, named, type Operands, type Operators } from './operands';

/** An operator may have this many outputs. */
export const MAX_PARTS = 4096;

const outType = ({ attributes }: Operands) => attributes.type('out_type', 'int32');

/** TensorFlow gives a pair for each axis. */
export const padBy = (x: Value, pairs: Value, fillValue?: Value, mode?: string): Value =>
  pad(x, flat(transpose(ofRank(pairs, 2), [1, 0])), fillValue, mode);

function tile(x: Value, multiples: Value): Value {
  const factors = dimsIn(multiples);
  if (factors.length !== x.shape.length) invalid(`it has ${factors.length} multiples for ${x.shape.length} axes`);
  if (factors.every((factor, axis) => factor === 1 || x.shape[axis] === 1)) return expand(x, multiples);
  return emit('Tile', [x, cast(multiples, 'int64')]);
}

/** The edge is repeated too, which ONNX has no mode for. */
function padSymmetrically(x: Value, pairs: Value): Value {
  const amounts = numbersIn(flat(pairs), 'a symmetric padding');
  return x.shape.reduce<Value>((padded, _, axis) => {
    const [before = 0, after = 0] = amounts.slice(2 * axis);
    if (before === 0 && after === 0) return padded;
    if (Math.min(before, after) < 0 || Math.max(before, after) > MAX_PARTS)
      unsupported(`a padding of ${[before, after]}`);
    const mirrored = (length: number, last: number): Value =>
      gather(
        padded,
        list(
          'int64',
          count(length).map((at) => last - at),
        ),
        axis,
      );
    return concat([mirrored(before, before - 1), padded, mirrored(after, -1)], axis);
  }, x);
}

export const SHAPES: Operators = {
  ...named('Shape VariableShape', (operands) => cast(shapeOf(operands.input()), outType(operands))),
  ShapeN: (operands) => operands.inputs.map((x) => cast(shapeOf(x), outType(operands))),
  Rank: ({ input }) => scalar('int32', input().shape.length),
  Size: (operands) =>
    cast(reduce('ReduceProd', shapeFrom(1, shapeOf(operands.input())), [0], false), outType(operands)),
  Reshape: ({ input }) => reshape(input(), flat(input(1)), false),
  ExpandDims: (operands) => unsqueeze(operands.input(), [axisAt(operands, 1)]),
  Squeeze({ input, attributes }) {
    const [x, axes] = [input(), attributes.integers('squeeze_dims', [])];
    if (axes.length === 0 && !x.shape.every(isKnown)) unsupported('a squeeze of every axis, when some are free,');
    return squeeze(x, axes.length > 0 ? axes : count(x.shape.length).filter((axis) => x.shape[axis] === 1));
  },
  Transpose: (operands) =>
    transpose(
      operands.input(),
      axesAt(operands, 1).map((axis) => axisIn(operands.input().shape.length, axis)),
    ),
  InvertPermutation: (operands) => list(operands.input().type, inverse(axesAt(operands, 0))),
  ConcatV2: (operands) => concat(operands.inputs.slice(0, -1), axisAt(operands, -1)),
  Concat: (operands) => concat(operands.inputs.slice(1), axisAt(operands, 0)),
  Pack: ({ inputs, attributes }) => stack(inputs, attributes.integer('axis', 0)),
  Unpack({ input, attributes }) {
    const [axis, parts] = [attributes.integer('axis', 0), attributes.integer('num')];
    if (parts > MAX_PARTS) unsupported(`unpacking ${parts} parts`);
    return count(parts).map((at) => gather(input(), at, axis));
  },
  Fill: ({ input }) => expand(ofRank(input(1), 0), flat(input())),
  BroadcastTo: ({ input }) => expand(input(), input(1)),
  BroadcastArgs({ inputs, input }) {
    const rank = Math.max(...inputs.slice(0, 2).map((each) => dimsIn(each).length));
    const [a, b] = [input(0), input(1)].map((each) =>
      concat([list(each.type, count(rank - lengthOf(each, 0)).fill(1)), each], 0),
    ) as [Value, Value];
    return where(compare('Equal', a, 1), b, a);
  },
  Tile: ({ input }) => tile(input(), input(1)),
  Range: ({ input }) => range(input(0), input(1), input(2)),
  Pad: ({ input }) => padBy(input(), input(1)),
  PadV2: ({ input }) => padBy(input(), input(1), input(2)),
  MirrorPad: ({ input, attributes }) =>
    attributes.choice('mode', ['REFLECT', 'SYMMETRIC']) === 'REFLECT'
      ? padBy(input(), input(1), undefined, 'reflect')
      : padSymmetrically(input(), input(1)),
};
