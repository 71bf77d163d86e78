import { add, apply, clip, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { numbersIn, ofRank } from '@inferloom/graph/build/known';
import {
  alongAxis,
  batchNorm,
  localMeanSquare,
  sqrt,
  squared,
  standardise,
} from '@inferloom/graph/build/normalisation';
import { reduce } from '@inferloom/graph/build/reduce';
import { reshape, shapeOf } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { isConstant } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import type { Translator, Translators } from './operands';

const inference: Translator = ({ attributes, input, inputs }) => {
  // Where the data comes among the inputs has changed between releases.
  const isDataFirst = input(0).shape.length > 1;
  const x = ofRank(input(isDataFirst ? 0 : 2), 2, 5);
  const [gain, shift] = isDataFirst ? [input(1), input(2)] : (inputs as [Value, Value]);
  return batchNorm(x, { gain, shift, mean: input(3), variance: input(4), epsilon: attributes.number('epsilon') });
};

const meanVariance: Translator = ({ attributes, input, inputs: [, given] }) => {
  const x = input();
  const first = attributes.flag('across_channels') ? 1 : 2;
  const listed = attributes.integers('reduction_axes', []);
  const axes = given ? numbersIn(given, 'an axis') : listed.length > 0 ? listed : count(x.shape.length).slice(first);
  const epsilon = attributes.number('eps');
  const isInside = attributes.choice('eps_mode', ['inside_sqrt', 'outside_sqrt'], 'inside_sqrt') === 'inside_sqrt';
  const centred = subtract(x, reduce('ReduceMean', x, axes));
  if (!attributes.flag('normalize_variance', true)) return centred;
  const variance = reduce('ReduceMean', squared(centred), axes);
  return divide(centred, isInside ? sqrt(add(variance, epsilon)) : add(sqrt(variance), epsilon));
};

const groupNorm: Translator = ({ attributes, input }) => {
  const x = ofRank(input(), 2, 5);
  const groups = reshape(x, [0, attributes.integer('num_groups'), -1]);
  const normal = reshape(standardise(groups, [2], attributes.number('epsilon')), shapeOf(x));
  return add(multiply(normal, alongAxis(input(1), x)), alongAxis(input(2), x));
};

const normaliseL2: Translator = ({ attributes, input }) => {
  const axes = numbersIn(input(1), 'an axis');
  const op = attributes.choice('eps_mode', ['add', 'max']) === 'add' ? 'Add' : 'Max';
  if (axes.length === 0) unsupported('an empty list of axes');
  return divide(input(), sqrt(apply(op, [reduce('ReduceSum', squared(input()), axes), attributes.number('eps')])));
};

/** An average of squares over the neighbours, which ONNX's own LRN takes only across channels. */
const localResponse: Translator = ({ attributes, input }) => {
  const x = ofRank(input(), 4);
  const [axes, size] = [String(numbersIn(input(1), 'an axis')), attributes.integer('size')];
  if ((axes !== '1' && axes !== '2,3') || size % 2 !== 1) unsupported(`a size of ${size} on the axes ${axes}`);
  const base = add(
    multiply(localMeanSquare(x, size, axes !== '1'), attributes.number('alpha')),
    attributes.number('bias'),
  );
  return divide(x, apply('Pow', [base, attributes.number('beta')]));
};

const fakeQuantize: Translator = ({ attributes, input }) => {
  attributes.choice('auto_broadcast', ['numpy', 'none', 'explicit'], 'numpy');
  const [x, low, high, outLow, outHigh] = [input(0), input(1), input(2), input(3), input(4)];
  const steps = attributes.integer('levels') - 1;
  if (steps < 1) invalid('it has fewer than 2 levels');
  const width = subtract(high, low);
  const restore = (level: Value): Value =>
    add(multiply(apply('Round', [level]), divide(subtract(outHigh, outLow), steps)), outLow);
  if (!isConstant(x) && isConstant(width) && Array.from(width.data).every((each) => each > 0)) {
    const scale = divide(steps, width);
    return restore(clip(subtract(multiply(x, scale), multiply(low, scale)), 0, steps));
  }
  const inside = restore(multiply(divide(subtract(x, low), width), steps));
  const capped = where(compare('Greater', x, apply('Max', [low, high])), outHigh, inside);
  return where(compare('LessOrEqual', x, apply('Min', [low, high])), outLow, capped);
};

export const NORMALISATION: Translators = {
  BatchNormInference: inference,
  GroupNormalization: groupNorm,
  MVN: meanVariance,
  NormalizeL2: normaliseL2,
  GRN: ({ attributes, input }) =>
    divide(input(), sqrt(add(reduce('ReduceSum', squared(input()), [1]), attributes.number('bias')))),
  LRN: localResponse,
  FakeQuantize: fakeQuantize,
};
