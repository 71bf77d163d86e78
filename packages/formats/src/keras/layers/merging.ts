import { add, apply, cast, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { matMul, swapLast } from '@inferloom/graph/build/matmul';
import { concat, expand, lengthsOf } from '@inferloom/graph/build/move';
import { reshape, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { scalar } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import { axisIn, count } from '@inferloom/graph/ops/dims';
import { type Call, floats, KerasTensor, type Translator, type Translators } from './call';
import { unitLength } from './normalisation';
import { inCommonType } from './operands';

type Join = (a: Value, b: Value) => Value;

/** Keras 2 counts a step if every masked input does. Keras 3 counts it if any input does. */
function mergedMask({ inputs, savedBy }: Call): Value | undefined {
  const masks = inputs.flatMap(({ mask }) => mask ?? []);
  if (masks.length < (savedBy.major < 3 ? 1 : inputs.length)) return undefined;
  return masks.reduce((a, b) => apply(savedBy.major < 3 ? 'And' : 'Or', [a, b]));
}

/** An input of a lower rank gains axes after its batch. */
function ranked({ inputs }: Call): Value[] {
  if (inputs.length === 0) invalid('it has no input');
  const rank = inputs.reduce((most, { value }) => Math.max(most, value.shape.length), 0);
  return inCommonType(inputs).map((x) => unsqueeze(x, count(rank - x.shape.length, 1)));
}

const merging =
  (join: Join): Translator =>
  (call) =>
    new KerasTensor(
      ranked(call).reduce((a, b) => join(a, b)),
      mergedMask(call),
    );

/** Keras 3 leaves a masked step out of a product. */
const product: Translator = (call) => {
  if (call.savedBy.major < 3) return merging(multiply)(call);
  const masks = call.inputs.map(({ mask }) => mask && unsqueeze(mask, [-1]));
  const all = ranked(call)
    .map((x, at) => (masks[at] ? where(masks[at], x, 1) : x))
    .reduce((a, b) => multiply(a, b));
  const mask = mergedMask(call);
  return new KerasTensor(mask ? where(unsqueeze(mask, [-1]), all, 0) : all, mask);
};

/** And out of a maximum or a minimum. */
const extreme =
  (op: 'Max' | 'Min'): Translator =>
  (call) => {
    if (call.savedBy.major < 3) return merging((a, b) => apply(op, [a, b]))(call);
    const tensors = ranked(call).map((x, at) => new KerasTensor(x, call.inputs[at]?.mask));
    return tensors.reduce((a, b) => {
      const second = b.mask ? where(unsqueeze(b.mask, [-1]), b.value, a.value) : b.value;
      const first = a.mask ? where(unsqueeze(a.mask, [-1]), a.value, second) : a.value;
      return new KerasTensor(apply(op, [first, second]), a.mask && b.mask && apply('Or', [a.mask, b.mask]));
    });
  };

const concatenate: Translator = (call) => {
  const { inputs, options } = call;
  const joined = concat(inCommonType(inputs), options.integer('axis', -1));
  const [rank, axis] = [joined.shape.length, axisIn(joined.shape.length, options.integer('axis', -1))];
  if (axis === rank - 1 || inputs.every(({ mask }) => !mask)) return new KerasTensor(joined, mergedMask(call));
  const masks = inputs.map(
    ({ value, mask }) => mask ?? expand(scalar('bool', 1), lengthsOf(value, ...count(rank - 1))),
  );
  return new KerasTensor(joined, cast(concat(masks, axis), 'bool'));
};

const dot: Translator = ({ inputs, options }) => {
  const axes = options.integers('axes', undefined, 2);
  if (inputs.length !== 2) invalid(`it is given ${inputs.length} inputs`);
  const [a, b] = inputs.map((input, at) => {
    const given = ofRank(floats(input), 2, 3);
    const axis = axisIn(given.shape.length, axes[at]);
    const x = options.flag('normalize') ? unitLength(given, [axis]) : given;
    return x.shape.length === 2 ? unsqueeze(x, [1]) : axis === 1 ? swapLast(x) : x;
  }) as [Value, Value];
  const all = matMul(a, b, true);
  return inputs.every(({ value }) => value.shape.length === 3) ? all : reshape(all, [0, -1]);
};

export const MERGING: Translators = {
  Add: merging(add),
  Subtract: merging(subtract),
  Multiply: product,
  Average: (call) =>
    new KerasTensor(
      divide(
        ranked(call).reduce((a, b) => add(a, b)),
        call.inputs.length,
      ),
      mergedMask(call),
    ),
  Maximum: extreme('Max'),
  Minimum: extreme('Min'),
  Concatenate: concatenate,
  Dot: dot,
};
