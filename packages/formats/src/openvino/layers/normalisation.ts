import * as g from '@inferloom/graph/build';
import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import { checkBroadcast } from './arithmetic';
import type { Translator, Translators } from './operands';

const batch: Translator = ({ attributes, input, inputs }) => {
  // Where the data comes among the inputs has changed between releases.
  const isDataFirst = input(0).shape.length > 1;
  const x = g.ofRank(input(isDataFirst ? 0 : 2), 2, 5);
  const [gain, shift] = isDataFirst ? [input(1), input(2)] : (inputs as [Value, Value]);
  return g.batchNorm(x, { gain, shift, mean: input(3), variance: input(4), epsilon: attributes.number('epsilon') });
};

const meanVariance: Translator = ({ attributes, input, inputs: [, given] }) => {
  const x = input();
  const first = attributes.flag('across_channels') ? 1 : 2;
  const listed = attributes.integers('reduction_axes', []);
  const axes = given ? g.numbersIn(given, 'an axis') : listed.length > 0 ? listed : count(x.shape.length).slice(first);
  const epsilon = attributes.number('eps');
  const isInside = attributes.choice('eps_mode', ['inside_sqrt', 'outside_sqrt'], 'inside_sqrt') === 'inside_sqrt';
  const centred = g.subtract(x, g.reduce('ReduceMean', x, axes));
  if (!attributes.flag('normalize_variance', true)) return centred;
  const variance = g.reduce('ReduceMean', g.squared(centred), axes);
  return g.divide(centred, isInside ? g.sqrt(g.add(variance, epsilon)) : g.add(g.sqrt(variance), epsilon));
};

const groups: Translator = ({ attributes, input }) => {
  const normal = g.groupNorm(g.ofRank(input(), 2, 5), attributes.integer('num_groups'), attributes.number('epsilon'));
  return g.scaleAndShift(normal, input(1), input(2));
};

const normaliseL2: Translator = ({ attributes, input }) => {
  const axes = g.numbersIn(input(1), 'an axis');
  const guard = attributes.choice('eps_mode', ['add', 'max']) === 'add' ? g.add : g.max;
  if (axes.length === 0) unsupported('an empty list of axes');
  return g.unitLength(input(), axes, attributes.number('eps'), guard);
};

/** An average of squares over the neighbours, which ONNX's own LRN takes only across channels. */
const localResponse: Translator = ({ attributes, input }) => {
  const x = g.ofRank(input(), 4);
  const [axes, size] = [String(g.numbersIn(input(1), 'an axis')), attributes.integer('size')];
  if ((axes !== '1' && axes !== '2,3') || size % 2 !== 1) unsupported(`a size of ${size} on the axes ${axes}`);
  const energy = g.multiply(g.localMeanSquare(x, size, axes !== '1'), attributes.number('alpha'));
  return g.divide(x, g.pow(g.add(energy, attributes.number('bias')), attributes.number('beta')));
};

const fakeQuantize: Translator = ({ attributes, input }) => {
  checkBroadcast(attributes);
  const [x, low, high, outLow, outHigh] = [input(0), input(1), input(2), input(3), input(4)];
  const steps = attributes.integer('levels') - 1;
  if (steps < 1) invalid('it has fewer than 2 levels');
  const width = g.subtract(high, low);
  const restore = (level: Value): Value =>
    g.add(g.multiply(g.apply('Round', [level]), g.divide(g.subtract(outHigh, outLow), steps)), outLow);
  if (!g.isConstant(x) && g.isConstant(width) && Array.from(width.data).every((each) => each > 0)) {
    const scale = g.divide(steps, width);
    return restore(g.clip(g.subtract(g.multiply(x, scale), g.multiply(low, scale)), 0, steps));
  }
  const inside = restore(g.multiply(g.divide(g.subtract(x, low), width), steps));
  const capped = g.where(g.greater(x, g.max(low, high)), outHigh, inside);
  return g.where(g.lessEqual(x, g.min(low, high)), outLow, capped);
};

export const NORMALISATION: Translators = {
  BatchNormInference: batch,
  GroupNormalization: groups,
  MVN: meanVariance,
  NormalizeL2: normaliseL2,
  GRN: ({ attributes, input }) => g.unitLength(input(), [1], attributes.number('bias'), g.add),
  LRN: localResponse,
  FakeQuantize: fakeQuantize,
};
