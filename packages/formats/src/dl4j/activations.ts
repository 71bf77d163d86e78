import { elu, hardSigmoid, leakyRelu, mish, silu, softmax } from '@inferloom/graph/build/activations';
import { add, apply, clip, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { squared } from '@inferloom/graph/build/normalisation';
import type { CellActivation } from '@inferloom/graph/build/recurrent';
import type { Value } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { Settings } from './settings';

const plain = (op: string) => (x: Value) => apply(op, [x]);
const cubed = (x: Value): Value => multiply(squared(x), x);

function rectify(x: Value, settings: Settings): Value {
  const [threshold, slope] = [settings.number('threshold', 0), settings.number('negativeSlope', 0)];
  const most = settings.has('max') ? settings.number('max') : undefined;
  if (!threshold && !slope) return most === undefined ? apply('Relu', [x]) : clip(x, 0, most);
  const rectified = threshold
    ? where(compare('Less', x, threshold), multiply(subtract(x, threshold), slope), x)
    : leakyRelu(x, slope);
  return most === undefined ? rectified : apply('Min', [rectified, most]);
}

/** ND4J's precise form cubes its constant along with x, and networks were trained with that. */
export function gelu(x: Value, isPrecise: boolean): Value {
  if (!isPrecise) return multiply(x, apply('Sigmoid', [multiply(x, 1.702)]));
  const curve = apply('Tanh', [multiply(add(x, cubed(multiply(x, 0.044715))), Math.sqrt(2 / Math.PI))]);
  return multiply(multiply(x, 0.5), add(curve, 1));
}

export function rationalTanh(x: Value): Value {
  const y = multiply(x, 2 / 3);
  const below = add(add(add(apply('Abs', [y]), 1), squared(y)), multiply(squared(squared(y)), 1.41645));
  return multiply(multiply(apply('Sign', [y]), subtract(1, divide(1, below))), 1.7159);
}

/** By the class's name in lower case, without "Activation". */
const ACTIVATIONS: Record<string, (x: Value, settings: Settings) => Value> = {
  cube: cubed,
  elu: (x, settings) => elu(x, settings.number('alpha', 1)),
  gelu: (x, settings) => gelu(x, settings.flag('precise')),
  hardsigmoid: (x) => hardSigmoid(x, 0.2),
  hardtanh: (x) => clip(x, -1, 1),
  identity: (x) => x,
  lrelu: (x, settings) => leakyRelu(x, settings.number('alpha', 0.01)),
  mish,
  rationaltanh: rationalTanh,
  rectifiedtanh: (x) => apply('Relu', [apply('Tanh', [x])]),
  relu: rectify,
  relu6: (x) => clip(x, 0, 6),
  // At inference ND4J passes the mean slope to its plain rectifier, as the floor.
  rrelu: (x, settings) => apply('Max', [x, (settings.number('l', 1 / 8) + settings.number('u', 1 / 3)) / 2]),
  selu: plain('Selu'),
  sigmoid: plain('Sigmoid'),
  softmax: (x) => softmax(x, -1),
  softplus: plain('Softplus'),
  softsign: plain('Softsign'),
  swish: silu,
  tanh: plain('Tanh'),
  thresholdedrelu: (x, settings) => where(compare('Greater', x, settings.number('theta', 1)), x, 0),
};

const nameOf = ({ type }: Settings): string =>
  type
    .toLowerCase()
    .replace(/^activation/, '')
    .replace('leakyrelu', 'lrelu');

export const isActivation = (settings: Settings): boolean => Object.hasOwn(ACTIVATIONS, nameOf(settings));

/** The oldest files have only a name, under another key. */
export function activationOf(layer: Settings, key = 'activationFn', fallback = 'identity'): Settings {
  const name = key === 'activationFn' ? layer.text('activationFunction', fallback) : fallback;
  return layer.parts(key)[0] ?? new Settings({ [name]: {} });
}

export function activate(x: Value, layer: Settings): Value {
  const settings = activationOf(layer);
  const activation = isActivation(settings) ? ACTIVATIONS[nameOf(settings)] : undefined;
  return activation ? activation(x, settings) : unsupported(`the activation "${settings.type}"`);
}

/** An activation as ONNX's recurrent operators name it, if they have it. */
export function cellActivationOf(settings: Settings): CellActivation | undefined {
  const isPlain = !['max', 'threshold', 'negativeSlope'].some((key) => settings.has(key));
  const activations: Record<string, CellActivation | undefined> = {
    elu: ['Elu', settings.number('alpha', 1)],
    hardsigmoid: ['HardSigmoid', 0.2, 0.5],
    identity: ['Affine', 1, 0],
    lrelu: ['LeakyRelu', settings.number('alpha', 0.01)],
    relu: isPlain ? ['Relu'] : undefined,
    sigmoid: ['Sigmoid'],
    softplus: ['Softplus'],
    softsign: ['Softsign'],
    tanh: ['Tanh'],
  };
  return isActivation(settings) ? activations[nameOf(settings)] : undefined;
}
