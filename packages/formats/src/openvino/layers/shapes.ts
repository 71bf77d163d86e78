import * as g from '@inferloom/graph/build';
import {
  axisIn,
  count,
  dimsIn,
  invalid,
  isFloat,
  isKnown,
  mayEqual,
  product,
  show,
  unsupported,
  type Value,
} from '@inferloom/graph/build';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

/** When it resizes a model, OpenVINO relaxes two constant patterns: a flat list, and the rows of a matrix product. */
const reshaping: Translator = ({ layer, attributes, input }) => {
  const zeroCopies = attributes.flag('special_zero');
  const [x, pattern] = [input(0), input(1)];
  const isRows = layer.readers.some(
    ({ type, sources, data }) =>
      type === 'MatMul' && sources[0]?.layer === layer && !/true|1/i.test(data.transpose_a ?? ''),
  );
  const { dims: saved = [] } = layer.outputs[0] ?? {};
  const isResized = String(layer.inputs[0]?.dims) !== String(x.shape);
  if (isResized && g.isConstant(pattern) && x.shape.length > 0) {
    if (pattern.data.length === 1) return g.flat(x);
    if (isRows && saved.length === 2 && (saved[1] as number) > 0) return g.reshape(x, [-1, saved[1] as number]);
  }
  return g.reshape(x, pattern, zeroCopies);
};

const squeezing: Translator = ({ attributes, input, inputs: [, given] }) => {
  const x = input();
  const skips = attributes.flag('allow_axis_skip');
  const listed = given ? g.numbersIn(given, 'an axis') : [];
  const axes = listed.length > 0 ? listed.map((axis) => axisIn(x.shape.length, axis)) : count(x.shape.length);
  if ((skips || listed.length === 0) && !axes.every((axis) => isKnown(x.shape[axis])))
    unsupported(`squeezing ${show(x.shape)} to a rank that only a run settles`);
  // An axis that is longer than 1 stays, even if it is listed.
  const ones = axes.filter((axis) => mayEqual(x.shape[axis], 1));
  return g.squeeze(x, ones);
};

const broadcast: Translator = ({ attributes, input }) => {
  if (attributes.choice('mode', ['numpy', 'bidirectional', 'explicit'], 'numpy') !== 'explicit')
    return g.expand(input(0), input(1));
  const kept = g.numbersIn(input(2), 'an axis');
  const added = count(dimsIn(input(1)).length).filter((axis) => !kept.includes(axis));
  return g.expand(g.unsqueeze(input(0), added), input(1));
};

const tile: Translator = ({ input }) => {
  const given = dimsIn(input(1)).length;
  const x = g.unsqueeze(input(0), count(Math.max(0, given - input(0).shape.length)));
  const repeats = g.shapeFrom(g.integers(count(x.shape.length - given).fill(1)), input(1));
  return g.emit('Tile', [x, repeats]);
};

const padding: Translator = ({ layer, attributes, input, inputs: [, , , given] }) => {
  const mode = attributes.choice('pad_mode', ['constant', 'edge', 'reflect']);
  const [x, pads] = [input(), g.shapeFrom(input(1), input(2))];
  if (mode !== 'constant') return g.pad(x, pads, undefined, mode);
  // ONNX Runtime would merge +0 into a pool's own padding, which a maximum ignores.
  const isMerged = (!given || given.data?.[0] === 0) && layer.readers.some(({ type }) => /pool/i.test(type));
  return g.pad(x, pads, isMerged ? g.scalar(x.type, -0) : given && g.reshape(given, []));
};

const counting: Translator = ({ attributes, input, opset }) => {
  const type = opset < 4 ? input().type : typeNamed(attributes, 'output_type');
  const bound = (index: number): Value =>
    product(input(index).shape) === 1
      ? g.cast(g.reshape(input(index), []), isFloat(type) ? type : 'int64')
      : invalid('its bounds are not scalars');
  return g.cast(g.range(bound(0), bound(1), bound(2)), type);
};

export const SHAPES: Translators = {
  ShapeOf: ({ attributes, input }) => g.cast(g.shapeOf(input()), typeNamed(attributes, 'output_type', 'i64')),
  Reshape: reshaping,
  Squeeze: squeezing,
  Unsqueeze: ({ input }) => g.unsqueeze(input(), g.numbersIn(input(1), 'an axis')),
  Transpose: ({ input }) => {
    const order = g.numbersIn(input(1), 'an order of axes');
    return g.transpose(input(), order.length > 0 ? order : undefined);
  },
  Concat: ({ attributes, inputs }) => g.concat(inputs, attributes.integer('axis')),
  Broadcast: broadcast,
  Tile: tile,
  Pad: padding,
  Range: counting,
};
