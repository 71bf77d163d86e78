import * as g from '@inferloom/graph/build';
import { axisIn, count, invalid, type Value } from '@inferloom/graph/build';
import { type Call, floats, KerasTensor, type Translator, type Translators } from './call';
import { inCommonType } from './operands';

/** Keras 2 keeps a step if every mask does. Keras 3 keeps it if any input does. */
function mergedMask({ inputs, savedBy }: Call): Value | undefined {
  const masks = inputs.flatMap(({ mask }) => mask ?? []);
  if (masks.length < (savedBy.major < 3 ? 1 : inputs.length)) return undefined;
  return masks.reduce(savedBy.major < 3 ? g.and : g.or);
}

/** An input of a lower rank gains axes after its batch. */
function ranked({ inputs }: Call): Value[] {
  if (inputs.length === 0) invalid('it has no input');
  const rank = inputs.reduce((most, { value }) => Math.max(most, value.shape.length), 0);
  return inCommonType(inputs).map((x) => g.unsqueeze(x, count(rank - x.shape.length, 1)));
}

const merge = (call: Call, join: typeof g.add): KerasTensor =>
  new KerasTensor(ranked(call).reduce(join), mergedMask(call));

/** Keras 3 leaves a masked step out of a product. */
const product: Translator = (call) => {
  if (call.savedBy.major < 3) return merge(call, g.multiply);
  const masks = call.inputs.map(({ mask }) => mask && g.unsqueeze(mask, [-1]));
  const all = ranked(call)
    .map((x, at) => (masks[at] ? g.where(masks[at], x, 1) : x))
    .reduce(g.multiply);
  const mask = mergedMask(call);
  return new KerasTensor(mask ? g.where(g.unsqueeze(mask, [-1]), all, 0) : all, mask);
};

/** Keras 3 leaves a masked step out of a maximum or a minimum. */
const extreme =
  (pick: typeof g.max): Translator =>
  (call) => {
    if (call.savedBy.major < 3) return merge(call, pick);
    const tensors = ranked(call).map((x, at) => new KerasTensor(x, call.inputs[at]?.mask));
    return tensors.reduce((a, b) => {
      const second = b.mask ? g.where(g.unsqueeze(b.mask, [-1]), b.value, a.value) : b.value;
      const first = a.mask ? g.where(g.unsqueeze(a.mask, [-1]), a.value, second) : a.value;
      return new KerasTensor(pick(first, second), a.mask && b.mask && g.or(a.mask, b.mask));
    });
  };

const concatenate: Translator = (call) => {
  const { inputs, options } = call;
  const joined = g.concat(inCommonType(inputs), options.integer('axis', -1));
  const [rank, axis] = [joined.shape.length, axisIn(joined.shape.length, options.integer('axis', -1))];
  if (axis === rank - 1 || inputs.every(({ mask }) => !mask)) return new KerasTensor(joined, mergedMask(call));
  const masks = inputs.map(
    ({ value, mask }) => mask ?? g.expand(g.scalar('bool', 1), g.lengthsOf(value, ...count(rank - 1))),
  );
  return new KerasTensor(joined, g.cast(g.concat(masks, axis), 'bool'));
};

const dot: Translator = ({ inputs, options }) => {
  const axes = options.integers('axes', undefined, 2);
  if (inputs.length !== 2) invalid(`it is given ${inputs.length} inputs`);
  const [a, b] = inputs.map((input, at) => {
    const given = g.ofRank(floats(input), 2, 3);
    const axis = axisIn(given.shape.length, axes[at]);
    const x = options.flag('normalize') ? g.unitLength(given, [axis]) : given;
    return x.shape.length === 2 ? g.unsqueeze(x, [1]) : axis === 1 ? g.swapLast(x) : x;
  }) as [Value, Value];
  const all = g.matMul(a, b, true);
  return inputs.every(({ value }) => value.shape.length === 3) ? all : g.reshape(all, [0, -1]);
};

export const MERGING: Translators = {
  Add: (call) => merge(call, g.add),
  Subtract: (call) => merge(call, g.subtract),
  Multiply: product,
  Average: (call) => new KerasTensor(g.divide(ranked(call).reduce(g.add), call.inputs.length), mergedMask(call)),
  Maximum: extreme(g.max),
  Minimum: extreme(g.min),
  Concatenate: concatenate,
  Dot: dot,
};
