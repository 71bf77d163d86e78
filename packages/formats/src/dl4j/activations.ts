import * as g from '@inferloom/graph/build';
import { type CellActivation, unsupported, type Value } from '@inferloom/graph/build';
import { entryOf } from '../tables';
import { Settings } from './settings';

const cubed = (x: Value): Value => g.multiply(g.squared(x), x);

function rectify(x: Value, settings: Settings): Value {
  const [threshold, slope] = [settings.number('threshold', 0), settings.number('negativeSlope', 0)];
  const most = settings.has('max') ? settings.number('max') : undefined;
  if (!threshold && !slope) return most === undefined ? g.relu(x) : g.clip(x, 0, most);
  const rectified = threshold
    ? g.where(g.less(x, threshold), g.multiply(g.subtract(x, threshold), slope), x)
    : g.leakyRelu(x, slope);
  return most === undefined ? rectified : g.min(rectified, most);
}

/** ND4J's precise form cubes its constant along with x, and networks were trained with that. */
export function gelu(x: Value, isPrecise: boolean): Value {
  if (!isPrecise) return g.multiply(x, g.sigmoid(g.multiply(x, 1.702)));
  const curve = g.tanh(g.multiply(g.add(x, cubed(g.multiply(x, 0.044715))), Math.sqrt(2 / Math.PI)));
  return g.multiply(g.multiply(x, 0.5), g.add(curve, 1));
}

export function rationalTanh(x: Value): Value {
  const y = g.multiply(x, 2 / 3);
  const below = g.add(g.add(g.add(g.abs(y), 1), g.squared(y)), g.multiply(g.squared(g.squared(y)), 1.41645));
  return g.multiply(g.multiply(g.apply('Sign', [y]), g.subtract(1, g.divide(1, below))), 1.7159);
}

/** By the class's name in lower case, without "Activation". */
const ACTIVATIONS: Record<string, (x: Value, settings: Settings) => Value> = {
  cube: cubed,
  elu: (x, settings) => g.elu(x, settings.number('alpha', 1)),
  gelu: (x, settings) => gelu(x, settings.flag('precise')),
  hardsigmoid: (x) => g.hardSigmoid(x, 0.2),
  hardtanh: (x) => g.clip(x, -1, 1),
  identity: (x) => x,
  lrelu: (x, settings) => g.leakyRelu(x, settings.number('alpha', 0.01)),
  mish: g.mish,
  rationaltanh: rationalTanh,
  rectifiedtanh: (x) => g.relu(g.tanh(x)),
  relu: rectify,
  relu6: (x) => g.clip(x, 0, 6),
  // At inference ND4J passes the mean slope to its plain rectifier, as the floor.
  rrelu: (x, settings) => g.max(x, (settings.number('l', 1 / 8) + settings.number('u', 1 / 3)) / 2),
  selu: (x) => g.apply('Selu', [x]),
  sigmoid: g.sigmoid,
  softmax: (x) => g.softmax(x, -1),
  softplus: (x) => g.apply('Softplus', [x]),
  softsign: (x) => g.apply('Softsign', [x]),
  swish: g.silu,
  tanh: g.tanh,
  thresholdedrelu: (x, settings) => g.where(g.greater(x, settings.number('theta', 1)), x, 0),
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
  return entryOf(ACTIVATIONS, nameOf(settings))?.(x, settings) ?? unsupported(`the activation "${settings.type}"`);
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
  return entryOf(activations, nameOf(settings));
}
