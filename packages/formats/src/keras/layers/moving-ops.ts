import * as g from '@inferloom/graph/build';
import { count, type Index, invalid, unsupported, type Value } from '@inferloom/graph/build';
import { ELLIPSIS, Slice } from '../python-json';
import { first } from './arithmetic-ops';
import { type Call, type Translator, type Translators, typeNamed } from './call';
import { inCommonType, operand, shapeArgument, wholeNumbers } from './operands';

const boundOf = (bound: unknown): Value | undefined =>
  bound === null || bound === undefined ? undefined : operand(bound);

function indexOf(key: unknown): Index {
  if (key === ELLIPSIS) return 'ellipsis';
  if (key === null) return 'new axis';
  if (Number.isInteger(key)) return { at: key as number };
  if (!(key instanceof Slice)) return unsupported('an index that is a list or a tensor');
  const [start, end, step] = key.bounds;
  return { start: boundOf(start), end: boundOf(end), step: wholeNumbers(step ?? 1)[0] };
}

const getItem: Translator = (call) => {
  call.options.off('var');
  return g.subscript(first(call), [call.argument(1, 'key', 'slice_spec')].flat().map(indexOf));
};

const listed = ({ argument }: Call): Value[] => inCommonType([argument(0, 'xs', 'values')].flat());

/** TensorFlow takes the parts' lengths, and NumPy the places between them. */
const splitting: Translator = (call) => {
  const [x, axis] = [first(call), call.options.integer('axis', 0)];
  const given = call.argument(1, 'indices_or_sections', 'num_or_size_splits');
  const numbers = wholeNumbers(given);
  if (!Array.isArray(given)) {
    const [parts = 0] = numbers;
    return parts > 0 && parts <= 1024 ? g.splitEvenly(x, axis, parts) : invalid(`it has ${parts} parts`);
  }
  if (call.savedBy.major < 3) return g.splitWhole(x, axis, numbers);
  return [0, ...numbers].map((start, at) => g.slice(x, [{ axis, start, end: numbers[at] }]));
};

const padding: Translator = (call) => {
  const { argument, options } = call;
  const x = first(call);
  const sides = wholeNumbers(argument(1, 'pad_width', 'paddings'));
  const pads = [0, 1].flatMap((side) => sides.filter((_, at) => at % 2 === side));
  const fillValue = g.scalar(x.type, options.number('constant_values', 0));
  return g.pad(x, pads, fillValue, options.choice('mode', ['constant', 'reflect']));
};

const filled =
  (number: number): Translator =>
  (call) => {
    const x = first(call);
    return g.fullLike(x, number, typeNamed(call.options.get('dtype') ?? x.type));
  };

const converting: Translator = (call) => {
  call.options.off('sparse', 'ragged');
  const x = first(call);
  return g.cast(x, typeNamed(call.argument(1, 'dtype') ?? x.type));
};

const squeezing: Translator = (call) => {
  const x = first(call);
  const ones = count(x.shape.length).filter((axis) => x.shape[axis] === 1);
  return g.squeeze(x, wholeNumbers(call.argument(1, 'axis') ?? ones));
};

const transposing: Translator = (call) => {
  // A real number is its own conjugate.
  call.options.ignore('conjugate');
  const perm = call.argument(1, 'axes', 'perm');
  return g.transpose(first(call), perm === undefined ? undefined : wholeNumbers(perm));
};

const biasing: Translator = (call) => {
  const x = first(call);
  const axis = call.options.choice('data_format', ['nhwc', 'nchw']) === 'nchw' ? 1 : -1;
  return g.add(x, g.alongAxis(g.cast(operand(call.argument(1, 'bias')), x.type), x, axis));
};

export const MOVING_OPS: Translators = {
  'GetItem __operators__.getitem': getItem,
  'Concatenate concat': (call) => g.concat(listed(call), call.options.integer('axis', 0)),
  'Stack stack': (call) => g.stack(listed(call), call.options.integer('axis', 0)),
  'Split split': splitting,
  'Reshape reshape': (call) => g.reshape(first(call), shapeArgument(call.argument(1, 'newshape', 'shape')), false),
  'ExpandDims expand_dims': (call) => g.unsqueeze(first(call), wholeNumbers(call.argument(1, 'axis'))),
  'Squeeze squeeze compat.v1.squeeze': squeezing,
  'Transpose transpose compat.v1.transpose': transposing,
  'Pad pad compat.v1.pad': padding,
  'BroadcastTo broadcast_to': (call) => g.expand(first(call), shapeArgument(call.argument(1, 'shape'))),
  'shape compat.v1.shape': (call) => g.cast(g.shapeOf(first(call)), typeNamed(call.options.get('out_type') ?? 'int32')),
  'ZerosLike zeros_like': filled(0),
  'OnesLike ones_like': filled(1),
  'Cast ConvertToTensor StopGradient cast convert_to_tensor identity stop_gradient': converting,
  'nn.bias_add': biasing,
};
