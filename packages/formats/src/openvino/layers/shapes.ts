import { cast } from '@inferloom/graph/build/elementwise';
import { numbersIn } from '@inferloom/graph/build/known';
import { concat, expand, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { flat, reshape, shapeOf, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { pad, range } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { emit, integers, isConstant, scalar } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { axisIn, count, isKnown, product, show } from '@inferloom/graph/ops/dims';
import { dimsIn } from '@inferloom/graph/ops/operands';
import { isFloat } from '@inferloom/graph/tensor/cast';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

/** OpenVINO frees two fixed patterns when it reshapes a model: that of a list, and the rows of a matrix product. */
const reshaping: Translator = ({ layer, attributes, input }) => {
  const zeroCopies = attributes.flag('special_zero');
  const [x, pattern] = [input(0), input(1)];
  const isRows = layer.readers.some(
    ({ type, sources, data }) =>
      type === 'MatMul' && sources[0]?.layer === layer && !/true|1/i.test(data.transpose_a ?? ''),
  );
  const { dims: saved = [] } = layer.outputs[0] ?? {};
  const isResized = String(layer.inputs[0]?.dims) !== String(x.shape);
  if (isResized && isConstant(pattern) && x.shape.length > 0) {
    if (pattern.data.length === 1) return flat(x);
    if (isRows && saved.length === 2 && (saved[1] as number) > 0) return reshape(x, [-1, saved[1] as number]);
  }
  return reshape(x, pattern, zeroCopies);
};

const squeezing: Translator = ({ attributes, input, inputs: [, given] }) => {
  const x = input();
  const skips = attributes.flag('allow_axis_skip');
  const listed = given ? numbersIn(given, 'an axis') : [];
  const axes = listed.length > 0 ? listed.map((axis) => axisIn(x.shape.length, axis)) : count(x.shape.length);
  if ((skips || listed.length === 0) && !axes.every((axis) => isKnown(x.shape[axis])))
    unsupported(`squeezing ${show(x.shape)} to a rank that only a run settles`);
  // An axis that is longer than 1 stays, even if it is listed.
  return squeeze(
    x,
    axes.filter((axis) => x.shape[axis] === 1 || !isKnown(x.shape[axis])),
  );
};

const broadcast: Translator = ({ attributes, input }) => {
  if (attributes.choice('mode', ['numpy', 'bidirectional', 'explicit'], 'numpy') !== 'explicit')
    return expand(input(0), input(1));
  const kept = numbersIn(input(2), 'an axis');
  const added = count(dimsIn(input(1)).length).filter((axis) => !kept.includes(axis));
  return expand(unsqueeze(input(0), added), input(1));
};

const tile: Translator = ({ input }) => {
  const given = dimsIn(input(1)).length;
  const x = unsqueeze(input(0), count(Math.max(0, given - input(0).shape.length)));
  const repeats = shapeFrom(integers(count(x.shape.length - given).fill(1)), input(1));
  return emit('Tile', [x, repeats]);
};

const padding: Translator = ({ layer, attributes, input, inputs: [, , , given] }) => {
  const mode = attributes.choice('pad_mode', ['constant', 'edge', 'reflect']);
  const [x, pads] = [input(), shapeFrom(input(1), input(2))];
  if (mode !== 'constant') return pad(x, pads, undefined, mode);
  // ONNX Runtime would merge +0 into a pool's own padding, which a maximum passes over.
  const isMerged = (!given || given.data?.[0] === 0) && layer.readers.some(({ type }) => /pool/i.test(type));
  return pad(x, pads, isMerged ? scalar(x.type, -0) : given && reshape(given, []));
};

const counting: Translator = ({ attributes, input, opset }) => {
  const type = opset < 4 ? input().type : typeNamed(attributes, 'output_type');
  const bound = (index: number): Value =>
    product(input(index).shape) === 1
      ? cast(reshape(input(index), []), isFloat(type) ? type : 'int64')
      : invalid('its bounds are not scalars');
  return cast(range(bound(0), bound(1), bound(2)), type);
};

export const SHAPES: Translators = {
  ShapeOf: ({ attributes, input }) => cast(shapeOf(input()), typeNamed(attributes, 'output_type', 'i64')),
  Reshape: reshaping,
  Squeeze: squeezing,
  Unsqueeze: ({ input }) => unsqueeze(input(), numbersIn(input(1), 'an axis')),
  Transpose: ({ input }) => {
    const order = numbersIn(input(1), 'an order of axes');
    return transpose(input(), order.length > 0 ? order : count(input().shape.length).reverse());
  },
  Concat: ({ attributes, inputs }) => concat(inputs, attributes.integer('axis')),
  Broadcast: broadcast,
  Tile: tile,
  Pad: padding,
  Range: counting,
};
