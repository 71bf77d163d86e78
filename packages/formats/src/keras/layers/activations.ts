import { isRecord } from '@inferloom/core';
import {
  elu,
  gelu,
  hardSigmoid,
  hardSwish,
  leakyRelu,
  logSigmoid,
  mish,
  silu,
  softmax,
} from '@inferloom/graph/build/activations';
import { apply, cast, clip, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { reduce } from '@inferloom/graph/build/reduce';
import type { Value } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { isSince3 } from '../config';
import { type Call, KerasTensor, keepingMask, maskOf, type Translators, weightOf } from './call';

const simple = (op: string) => (x: Value) => apply(op, [x]);

/** Keras 3 took PyTorch's hard sigmoid in place of Theano's. */
export const hardSigmoidSlope = ({ savedBy }: Call): number => (savedBy.major < 3 ? 0.2 : 1 / 6);

export const FUNCTIONS: Record<string, (x: Value, call: Call) => Value> = {
  linear: (x) => x,
  relu: simple('Relu'),
  relu6: (x) => clip(x, 0, 6),
  leaky_relu: (x) => leakyRelu(x, 0.2),
  elu: (x) => elu(x),
  selu: simple('Selu'),
  gelu: (x) => gelu(x),
  sigmoid: simple('Sigmoid'),
  hard_sigmoid: (x, call) => hardSigmoid(x, hardSigmoidSlope(call)),
  log_sigmoid: logSigmoid,
  tanh: simple('Tanh'),
  hard_tanh: (x) => clip(x, -1, 1),
  softplus: simple('Softplus'),
  softsign: simple('Softsign'),
  exponential: simple('Exp'),
  silu,
  swish: silu,
  hard_silu: hardSwish,
  hard_swish: hardSwish,
  mish,
  softmax: (x) => softmax(x),
  // The name of `tf.nn.softmax`.
  softmax_v2: (x) => softmax(x),
  log_softmax_v2: (x) => softmax(x, -1, 'LogSoftmax'),
  log_softmax: (x) => softmax(x, -1, 'LogSoftmax'),
};

/** TensorFlow's functions that nobody defines otherwise, as people do `gelu` and `leaky_relu`. */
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
  return (Object.hasOwn(FUNCTIONS, name) && FUNCTIONS[name]?.(x, call)) || unsupported(`the activation "${name}"`);
}

function relu(x: Value, { options }: Call): Value {
  const [slope, threshold] = [options.number('negative_slope', 0), options.number('threshold', 0)];
  const most = options.number('max_value', Infinity);
  if (threshold === 0 && most === Infinity) return slope ? leakyRelu(x, slope) : apply('Relu', [x]);
  const kept = threshold === 0 ? x : where(compare('Greater', x, threshold), x, 0);
  const above = most === Infinity ? kept : clip(kept, 0, most);
  return slope ? subtract(above, multiply(apply('Relu', [subtract(threshold, x)]), slope)) : above;
}

/** Leaves out the scores where `mask` is false. A row with none left is even, or with `zeroes` all zeros. */
export function maskedSoftmax(scores: Value, mask: Value | undefined, zeroes: boolean, axes = [-1]): Value {
  const x = mask ? where(mask, scores, -1e9) : scores;
  const powers = (): Value => apply('Exp', [subtract(x, reduce('ReduceMax', x, axes))]);
  const probabilities = (each: Value): Value => divide(each, reduce('ReduceSum', each, axes));
  const result = axes.length === 1 ? softmax(x, axes[0]) : probabilities(powers());
  return mask && zeroes ? multiply(result, cast(mask, 'float32')) : result;
}

export const ACTIVATIONS: Translators = {
  Activation: keepingMask(activate),
  ReLU: keepingMask(relu),
  LeakyReLU: keepingMask((x, { options }) =>
    leakyRelu(x, options.number('negative_slope', options.number('alpha', 0.3))),
  ),
  ELU: keepingMask((x, { options }) => elu(x, options.number('alpha', 1))),
  ThresholdedReLU: keepingMask((x, { options }) => where(compare('Greater', x, options.number('theta', 1)), x, 0)),
  PReLU: keepingMask((x, call) => {
    // The slopes have a length of 1 on the shared axes.
    call.options.ignore('shared_axes');
    return apply('PRelu', [x, weightOf(call, 0)]);
  }),
  Softmax: keepingMask((x, call) => {
    call.options.ignore('robust_masking');
    return maskedSoftmax(x, maskOf(call), isSince3(call.savedBy, 10), call.options.integers('axis', -1));
  }),
};
