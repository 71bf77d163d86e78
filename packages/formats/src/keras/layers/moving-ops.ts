import { add, cast } from '@inferloom/graph/build/elementwise';
import { lengthOf } from '@inferloom/graph/build/known';
import { concat, expand, fullLike, gather, stack, transpose } from '@inferloom/graph/build/move';
import { alongAxis } from '@inferloom/graph/build/normalisation';
import { reshape, shapeOf, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { pad, slice, split } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { scalar } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import { ELLIPSIS, Slice } from '../python-json';
import { first, type Operations } from './arithmetic-ops';
import { type Call, type Translator, typeNamed } from './call';
import { inCommonType, operand, shapeArgument, wholeNumbers } from './operands';

const boundOf = (bound: unknown): Value | undefined =>
  bound === null || bound === undefined ? undefined : operand(bound);

/** Python's `x[...]`, with numbers, slices, None and an ellipsis. */
const subscript: Translator = (call) => {
  call.options.off('var');
  let x = first(call);
  const keys = [call.argument(1, 'key', 'slice_spec')].flat();
  let axis = 0;
  for (const [at, key] of keys.entries()) {
    if (key === ELLIPSIS) axis = x.shape.length - keys.slice(at + 1).filter((each) => each !== null).length;
    else if (key === null) x = unsqueeze(x, [axis++]);
    else if (Number.isInteger(key)) x = gather(x, key as number, axis);
    else if (key instanceof Slice) {
      const [start, end, step] = key.bounds;
      x = slice(x, [{ axis: axis++, start: boundOf(start), end: boundOf(end), step: wholeNumbers(step ?? 1)[0] }]);
    } else unsupported('an index that is a list or a tensor');
  }
  return x;
};

const listed = ({ argument }: Call): Value[] => inCommonType([argument(0, 'xs', 'values')].flat());

/** TensorFlow takes the parts' lengths, and NumPy the places between them. */
const splitting: Translator = (call) => {
  const [x, axis] = [first(call), call.options.integer('axis', 0)];
  const [given, length] = [call.argument(1, 'indices_or_sections', 'num_or_size_splits'), lengthOf(x, axis)];
  const numbers = wholeNumbers(given);
  if (!Array.isArray(given)) {
    const [parts = 0] = numbers;
    return parts > 0 && parts <= 1024 && length % parts === 0
      ? split(x, axis, count(parts).fill(length / parts))
      : invalid(`${length} has no ${parts} equal parts`);
  }
  if (call.savedBy.major >= 3) return [0, ...numbers].map((start, at) => slice(x, [{ axis, start, end: numbers[at] }]));
  const rest = length - numbers.reduce((sum, each) => sum + Math.max(0, each), 0);
  return split(
    x,
    axis,
    numbers.map((each) => (each < 0 ? rest : each)),
  );
};

const padding: Translator = (call) => {
  const { argument, options } = call;
  const x = first(call);
  const sides = wholeNumbers(argument(1, 'pad_width', 'paddings'));
  const pads = [0, 1].flatMap((side) => sides.filter((_, at) => at % 2 === side));
  const fillValue = scalar(x.type, options.number('constant_values', 0));
  return pad(x, pads, fillValue, options.choice('mode', ['constant', 'reflect']));
};

const filled =
  (number: number): Translator =>
  (call) => {
    const x = first(call);
    return fullLike(x, number, typeNamed(call.options.get('dtype') ?? x.type));
  };

const converting: Translator = (call) => {
  call.options.off('sparse', 'ragged');
  const x = first(call);
  return cast(x, typeNamed(call.argument(1, 'dtype') ?? x.type));
};

const squeezing: Translator = (call) => {
  const x = first(call);
  return squeeze(
    x,
    wholeNumbers(call.argument(1, 'axis') ?? count(x.shape.length).filter((axis) => x.shape[axis] === 1)),
  );
};

const transposing: Translator = (call) => {
  // A real number is its own conjugate.
  call.options.ignore('conjugate');
  const x = first(call);
  return transpose(x, wholeNumbers(call.argument(1, 'axes', 'perm') ?? count(x.shape.length).reverse()));
};

const biasing: Translator = (call) => {
  const x = first(call);
  const axis = call.options.choice('data_format', ['nhwc', 'nchw']) === 'nchw' ? 1 : -1;
  return add(x, alongAxis(cast(operand(call.argument(1, 'bias')), x.type), x, axis));
};

export const MOVING_OPS: Operations = [
  ['GetItem __operators__.getitem', subscript],
  ['Concatenate concat', (call) => concat(listed(call), call.options.integer('axis', 0))],
  ['Stack stack', (call) => stack(listed(call), call.options.integer('axis', 0))],
  ['Split split', splitting],
  ['Reshape reshape', (call) => reshape(first(call), shapeArgument(call.argument(1, 'newshape', 'shape')), false)],
  ['ExpandDims expand_dims', (call) => unsqueeze(first(call), wholeNumbers(call.argument(1, 'axis')))],
  ['Squeeze squeeze compat.v1.squeeze', squeezing],
  ['Transpose transpose compat.v1.transpose', transposing],
  ['Pad pad compat.v1.pad', padding],
  ['BroadcastTo broadcast_to', (call) => expand(first(call), shapeArgument(call.argument(1, 'shape')))],
  ['shape compat.v1.shape', (call) => cast(shapeOf(first(call)), typeNamed(call.options.get('out_type') ?? 'int32'))],
  ['ZerosLike zeros_like', filled(0)],
  ['OnesLike ones_like', filled(1)],
  ['Cast ConvertToTensor StopGradient cast convert_to_tensor identity stop_gradient', converting],
  ['nn.bias_add', biasing],
];
