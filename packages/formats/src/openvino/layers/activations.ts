import * as g from '@inferloom/graph/build';
import { isFloat, isKnown } from '@inferloom/graph/build';
import { unary } from '../../layer-inputs';
import { forOperators } from '../../tables';
import type { Translator, Translators } from './operands';

const LARGEST_FLOAT = 3.4028234663852886e38;

/** A list of slopes that is as long as the channels goes along them, and any other broadcasts as usual. */
const prelu: Translator = ({ input }) => {
  const [x, slope] = [input(0), input(1)];
  const [channels, rank] = [x.shape[1], x.shape.length];
  const isPerChannel = slope.shape.length === 1 && rank > 1 && (!isKnown(channels) || slope.shape[0] === channels);
  return g.apply('PRelu', [x, isPerChannel ? g.alongAxis(slope, x) : slope]);
};

const clamp: Translator = ({ attributes, input }) => {
  const x = input();
  const bound = (name: string): number => Math.max(-LARGEST_FLOAT, Math.min(LARGEST_FLOAT, attributes.number(name)));
  const [least, most] = [bound('min'), bound('max')];
  if (isFloat(x.type)) return g.clip(x, least, most);
  return g.clip(x, Math.ceil(Math.max(least, -(2 ** 31))), Math.floor(Math.min(most, 2 ** 31 - 1)));
};

const PLAIN = `Abs Sign Sqrt Exp Log Erf Sin Cos Atan Tanh Sigmoid Negative=Neg ReLU=Relu SoftPlus=Softplus
  SoftSign=Softsign`;

export const ACTIVATIONS: Translators = {
  ...forOperators(PLAIN, unary),
  PReLU: prelu,
  Clamp: clamp,
  Gelu: ({ attributes, input }) => g.gelu(input(), attributes.choice('approximation_mode', ['erf', 'tanh'], 'erf')),
  Elu: ({ attributes, input }) => g.elu(input(), attributes.number('alpha')),
  Selu: ({ input }) =>
    g.apply('Selu', [input()], {
      alpha: { float: g.numberIn(input(1), 'an alpha') },
      gamma: { float: g.numberIn(input(2), 'a lambda') },
    }),
  HardSigmoid: ({ input }) => g.hardSigmoid(input(), g.numberIn(input(1), 'an alpha'), g.numberIn(input(2), 'a beta')),
  HSigmoid: unary(g.hardSigmoid),
  HSwish: unary(g.hardSwish),
  Swish: ({ input, inputs: [, beta] }) => g.multiply(input(), g.sigmoid(beta ? g.multiply(input(), beta) : input())),
  Mish: unary(g.mish),
  SoftMax: ({ attributes, input }) => g.softmax(input(), attributes.integer('axis', 1)),
  LogSoftmax: ({ attributes, input }) => g.logSoftmax(input(), attributes.integer('axis', 1)),
};
