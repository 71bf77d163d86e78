import { isRecord } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { unsupported, type Value } from '@inferloom/graph/build';
import { entryOf } from '../../tables';
import { isSince3 } from '../config';
import { type Call, KerasTensor, keepingMask, maskOf, type Translators, weightOf } from './call';

/** Keras 3 took PyTorch's hard sigmoid in place of Theano's. */
export const hardSigmoidSlope = ({ savedBy }: Call): number => (savedBy.major < 3 ? 0.2 : 1 / 6);

export const FUNCTIONS: Record<string, (x: Value, call: Call) => Value> = {
  linear: (x) => x,
  relu: g.relu,
  relu6: (x) => g.clip(x, 0, 6),
  leaky_relu: (x) => g.leakyRelu(x, 0.2),
  elu: (x) => g.elu(x),
  selu: (x) => g.apply('Selu', [x]),
  gelu: (x) => g.gelu(x),
  sigmoid: g.sigmoid,
  hard_sigmoid: (x, call) => g.hardSigmoid(x, hardSigmoidSlope(call)),
  log_sigmoid: g.logSigmoid,
  tanh: g.tanh,
  hard_tanh: (x) => g.clip(x, -1, 1),
  softplus: (x) => g.apply('Softplus', [x]),
  softsign: (x) => g.apply('Softsign', [x]),
  exponential: g.exp,
  silu: g.silu,
  swish: g.silu,
  hard_silu: g.hardSwish,
  hard_swish: g.hardSwish,
  mish: g.mish,
  softmax: (x) => g.softmax(x),
  // The name of `tf.nn.softmax`.
  softmax_v2: (x) => g.softmax(x),
  log_softmax_v2: (x) => g.logSoftmax(x),
  log_softmax: (x) => g.logSoftmax(x),
};

/** Names that always mean TensorFlow's function. People often define a `gelu` or `leaky_relu` of their own. */
const STANDARD_NAMES = /^((log_)?softmax_v2|relu6|swish|silu)$/;

/** A function that Keras does not know by name is saved with its module, which some releases give as "builtins". */
export function activationName({ options }: Call, option: string, fallback: string): string {
  const given = options.get(option) ?? fallback;
  if (!isRecord(given)) return String(given).slice(0, 80);
  if (given.class_name !== 'function')
    return `${given.module ?? 'a layer'}: ${given.registered_name ?? given.class_name}`;
  const [module, name] = [String(given.module), String(given.config).slice(0, 80)];
  const isBuiltIn = /^(tensorflow|(tf_)?keras)\./.test(module) || (module === 'builtins' && STANDARD_NAMES.test(name));
  return isBuiltIn ? name : `${module}: ${name}`;
}

/** Applies the layer's `activation`. */
export function activate(x: Value, call: Call): Value {
  const given = call.options.get('activation');
  const inner = isRecord(given) && isRecord(given.config) ? call.layer.children[0] : undefined;
  if (inner) return (call.run(inner, [new KerasTensor(x)])[0] as KerasTensor).value;
  const name = activationName(call, 'activation', 'linear');
  return entryOf(FUNCTIONS, name)?.(x, call) ?? unsupported(`the activation "${name}"`);
}

function reluLayer(x: Value, { options }: Call): Value {
  const [slope, threshold] = [options.number('negative_slope', 0), options.number('threshold', 0)];
  const most = options.number('max_value', Infinity);
  if (threshold === 0 && most === Infinity) return slope ? g.leakyRelu(x, slope) : g.relu(x);
  const kept = threshold === 0 ? x : g.where(g.greater(x, threshold), x, 0);
  const above = most === Infinity ? kept : g.clip(kept, 0, most);
  return slope ? g.subtract(above, g.multiply(g.relu(g.subtract(threshold, x)), slope)) : above;
}

/** Leaves out the scores where `mask` is false. A row with none left is even, or with `zeroes` all zeros. */
export function maskedSoftmax(scores: Value, mask: Value | undefined, zeroes: boolean, axes = [-1]): Value {
  const x = mask ? g.where(mask, scores, -1e9) : scores;
  const powers = (): Value => g.exp(g.subtract(x, g.reduce('ReduceMax', x, axes)));
  const probabilities = (each: Value): Value => g.divide(each, g.reduce('ReduceSum', each, axes));
  const result = axes.length === 1 ? g.softmax(x, axes[0]) : probabilities(powers());
  return mask && zeroes ? g.multiply(result, g.cast(mask, 'float32')) : result;
}

export const ACTIVATIONS: Translators = {
  Activation: keepingMask(activate),
  ReLU: keepingMask(reluLayer),
  LeakyReLU: keepingMask((x, { options }) =>
    g.leakyRelu(x, options.number('negative_slope', options.number('alpha', 0.3))),
  ),
  ELU: keepingMask((x, { options }) => g.elu(x, options.number('alpha', 1))),
  ThresholdedReLU: keepingMask((x, { options }) => g.where(g.greater(x, options.number('theta', 1)), x, 0)),
  PReLU: keepingMask((x, call) => {
    // The slopes have a length of 1 on the shared axes.
    call.options.ignore('shared_axes');
    return g.apply('PRelu', [x, weightOf(call, 0)]);
  }),
  Softmax: keepingMask((x, call) => {
    call.options.ignore('robust_masking');
    return maskedSoftmax(x, maskOf(call), isSince3(call.savedBy, 10), call.options.integers('axis', -1));
  }),
};
