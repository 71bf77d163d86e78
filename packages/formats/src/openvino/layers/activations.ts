import { elu, gelu, hardSigmoid, hardSwish, mish, softmax } from '@inferloom/graph/build/activations';
import { apply, clip, multiply } from '@inferloom/graph/build/elementwise';
import { numberIn } from '@inferloom/graph/build/known';
import { reshape } from '@inferloom/graph/build/reshape';
import { count, isKnown } from '@inferloom/graph/ops/dims';
import { isFloat } from '@inferloom/graph/tensor/cast';
import type { Translator, Translators } from './operands';

const LARGEST_FLOAT = 3.4028234663852886e38;

const simple =
  (op: string): Translator =>
  ({ input }) =>
    apply(op, [input()]);

const normalised =
  (op: 'Softmax' | 'LogSoftmax'): Translator =>
  ({ attributes, input }) =>
    softmax(input(), attributes.integer('axis', 1), op);

/** A list of slopes that is as long as the channels goes along them, and any other broadcasts as usual. */
const prelu: Translator = ({ input }) => {
  const [x, slope] = [input(0), input(1)];
  const [channels, rank] = [x.shape[1], x.shape.length];
  const isPerChannel = slope.shape.length === 1 && rank > 1 && (!isKnown(channels) || slope.shape[0] === channels);
  return apply('PRelu', [x, isPerChannel ? reshape(slope, [-1, ...count(rank - 2).fill(1)]) : slope]);
};

const clamp: Translator = ({ attributes, input }) => {
  const x = input();
  const bound = (name: string): number => Math.max(-LARGEST_FLOAT, Math.min(LARGEST_FLOAT, attributes.number(name)));
  const [least, most] = [bound('min'), bound('max')];
  if (isFloat(x.type)) return clip(x, least, most);
  return clip(x, Math.ceil(Math.max(least, -(2 ** 31))), Math.floor(Math.min(most, 2 ** 31 - 1)));
};

const SAME_NAME = ['Abs', 'Sign', 'Sqrt', 'Exp', 'Log', 'Erf', 'Sin', 'Cos', 'Atan', 'Tanh', 'Sigmoid'];

export const ACTIVATIONS: Translators = {
  ...Object.fromEntries(SAME_NAME.map((op) => [op, simple(op)])),
  Negative: simple('Neg'),
  ReLU: simple('Relu'),
  SoftPlus: simple('Softplus'),
  SoftSign: simple('Softsign'),
  PReLU: prelu,
  Clamp: clamp,
  Gelu: ({ attributes, input }) => gelu(input(), attributes.choice('approximation_mode', ['erf', 'tanh'], 'erf')),
  Elu: ({ attributes, input }) => elu(input(), attributes.number('alpha')),
  Selu: ({ input }) =>
    apply('Selu', [input()], {
      alpha: { float: numberIn(input(1), 'an alpha') },
      gamma: { float: numberIn(input(2), 'a lambda') },
    }),
  HardSigmoid: ({ input }) => hardSigmoid(input(), numberIn(input(1), 'an alpha'), numberIn(input(2), 'a beta')),
  HSigmoid: ({ input }) => hardSigmoid(input()),
  HSwish: ({ input }) => hardSwish(input()),
  Swish: ({ input, inputs: [, beta] }) =>
    multiply(input(), apply('Sigmoid', [beta ? multiply(input(), beta) : input()])),
  Mish: ({ input }) => mish(input()),
  SoftMax: normalised('Softmax'),
  LogSoftmax: normalised('LogSoftmax'),
};
