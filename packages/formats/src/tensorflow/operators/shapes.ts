import * as g from '@inferloom/graph/build';
import { axisIn, count, dimsIn, invalid, isKnown, unsupported, type Value } from '@inferloom/graph/build';
import { axesAt, axisAt, binary } from '../../layer-inputs';
import type { Operands, Operators } from './operands';

/** An operator may have this many outputs. */
export const MAX_PARTS = 4096;

const outType = ({ attributes }: Operands) => attributes.type('out_type', 'int32');

function tile(x: Value, multiples: Value): Value {
  const factors = dimsIn(multiples);
  if (factors.length !== x.shape.length) invalid(`it has ${factors.length} multiples for ${x.shape.length} axes`);
  if (factors.every((factor, axis) => factor === 1 || x.shape[axis] === 1)) return g.expand(x, multiples);
  return g.emit('Tile', [x, g.cast(multiples, 'int64')]);
}

/** The edge is repeated too, which ONNX has no mode for. */
function padSymmetrically(x: Value, pairs: Value): Value {
  const amounts = g.numbersIn(g.flat(pairs), 'a symmetric padding');
  return x.shape.reduce<Value>((padded, _, axis) => {
    const [before = 0, after = 0] = amounts.slice(2 * axis);
    if (before === 0 && after === 0) return padded;
    if (Math.min(before, after) < 0 || Math.max(before, after) > MAX_PARTS)
      unsupported(`a padding of ${[before, after]}`);
    const mirrored = (length: number, last: number): Value =>
      g.gather(padded, g.integers(count(length).map((at) => last - at)), axis);
    return g.concat([mirrored(before, before - 1), padded, mirrored(after, -1)], axis);
  }, x);
}

export const SHAPES: Operators = {
  'Shape VariableShape': (operands) => g.cast(g.shapeOf(operands.input()), outType(operands)),
  ShapeN: (operands) => operands.inputs.map((x) => g.cast(g.shapeOf(x), outType(operands))),
  Rank: ({ input }) => g.scalar('int32', input().shape.length),
  Size: (operands) =>
    g.cast(g.reduce('ReduceProd', g.shapeFrom(1, g.shapeOf(operands.input())), [0], false), outType(operands)),
  Reshape: ({ input }) => g.reshape(input(), g.flat(input(1)), false),
  ExpandDims: (operands) => g.unsqueeze(operands.input(), [axisAt(operands, 1)]),
  Squeeze({ input, attributes }) {
    const [x, axes] = [input(), attributes.integers('squeeze_dims', [])];
    if (axes.length === 0 && !x.shape.every(isKnown)) unsupported('a squeeze of every axis, when some are free,');
    return g.squeeze(x, axes.length > 0 ? axes : count(x.shape.length).filter((axis) => x.shape[axis] === 1));
  },
  Transpose(operands) {
    const x = operands.input();
    const order = axesAt(operands, 1).map((axis) => axisIn(x.shape.length, axis));
    return g.transpose(x, order);
  },
  InvertPermutation: (operands) => g.list(operands.input().type, g.inverse(axesAt(operands, 0))),
  ConcatV2: (operands) => g.concat(operands.inputs.slice(0, -1), axisAt(operands, operands.inputs.length - 1)),
  Concat: (operands) => g.concat(operands.inputs.slice(1), axisAt(operands, 0)),
  Pack: ({ inputs, attributes }) => g.stack(inputs, attributes.integer('axis', 0)),
  Unpack({ input, attributes }) {
    const [axis, parts] = [attributes.integer('axis', 0), attributes.integer('num')];
    if (parts > MAX_PARTS) unsupported(`unpacking ${parts} parts`);
    return count(parts).map((at) => g.gather(input(), at, axis));
  },
  Fill: ({ input }) => g.expand(g.ofRank(input(1), 0), g.flat(input())),
  BroadcastTo: binary(g.expand),
  BroadcastArgs({ inputs, input }) {
    const rank = Math.max(...inputs.slice(0, 2).map((each) => dimsIn(each).length));
    const [a, b] = [input(0), input(1)].map((each) =>
      g.concat([g.list(each.type, count(rank - g.lengthOf(each, 0)).fill(1)), each], 0),
    ) as [Value, Value];
    return g.where(g.equal(a, 1), b, a);
  },
  Tile: binary(tile),
  Range: ({ input }) => g.range(input(0), input(1), input(2)),
  Pad: binary(g.padPairs),
  PadV2: ({ input }) => g.padPairs(input(), input(1), input(2)),
  MirrorPad: ({ input, attributes }) =>
    attributes.choice('mode', ['REFLECT', 'SYMMETRIC']) === 'REFLECT'
      ? g.padPairs(input(), input(1), undefined, 'reflect')
      : padSymmetrically(input(), input(1)),
};
