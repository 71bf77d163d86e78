import * as g from '@inferloom/graph/build';
import { count, type Value } from '@inferloom/graph/build';
import { FUNCTIONS } from './activations';
import { type Call, type Translator, type Translators, typeNamed } from './call';
import { anyAlong } from './core';
import { inCommonType, operand, wholeNumbers } from './operands';

export const first = ({ argument }: Call): Value => operand(argument(0, 'x', 'input', 'tensor'));
const real = (call: Call): Value => g.cast(first(call), 'float32');
const truth = (x: Value): Value => g.cast(x, 'bool');

const unary = (op: string) => (call: Call) => g.apply(op, [real(call)]);
const activation = (name: string) => (call: Call) => FUNCTIONS[name]?.(real(call), call) as Value;

function binary(work: (a: Value, b: Value, call: Call) => Value): Translator {
  return (call) => {
    const [a, b] = inCommonType([call.argument(0, 'x1', 'x', 'a'), call.argument(1, 'x2', 'y', 'b')]) as [Value, Value];
    return work(a, b, call);
  };
}

function axesOf({ argument }: Call, x: Value): number[] {
  return wholeNumbers(argument(1, 'axis') ?? count(x.shape.length));
}

const reduction =
  (work: string | ((x: Value, axes: number[]) => Value)): Translator =>
  (call) => {
    const x = work === 'ReduceMean' ? real(call) : first(call);
    const [axes, keeps] = [axesOf(call, x), call.options.flag('keepdims')];
    call.options.off('initial');
    if (typeof work === 'string') return g.reduce(work, x, axes, keeps);
    return keeps ? work(x, axes) : g.squeeze(work(x, axes), axes);
  };

function product(a: Value, b: Value, { options }: Call): Value {
  return g.matMul(options.flag('transpose_a') ? g.swapLast(a) : a, b, options.flag('transpose_b'));
}

const clipping: Translator = (call) => {
  const { options } = call;
  const least = options.number('x_min', options.number('clip_value_min', -Infinity));
  return g.clip(first(call), least, options.number('x_max', options.number('clip_value_max', Infinity)));
};

const largest: Translator = (call) => {
  const x = first(call);
  const axis = call.options.integer('axis', call.savedBy.major < 3 ? 0 : undefined);
  const type = call.savedBy.major < 3 ? typeNamed(call.options.get('output_type') ?? 'int64') : 'int32';
  const index = g.cast(g.argMax(x, axis), type);
  return call.options.flag('keepdims') ? index : g.squeeze(index, [axis]);
};

const choosing: Translator = ({ argument }) => {
  const [a, b] = inCommonType([argument(1, 'x1', 'x'), argument(2, 'x2', 'y')]) as [Value, Value];
  return g.where(truth(operand(argument(0, 'condition'))), a, b);
};

/** By the classes of `keras.ops`, and the functions of TensorFlow that Keras 2 wraps. */
export const ARITHMETIC_OPS: Translators = {
  'Add math.add __operators__.add': binary(g.add),
  'Subtract math.subtract': binary(g.subtract),
  'Multiply math.multiply': binary(g.multiply),
  'Divide TrueDivide math.divide math.truediv': binary((a, b) => g.divide(g.cast(a, 'float32'), g.cast(b, 'float32'))),
  'Power math.pow': binary(g.pow),
  'Maximum math.maximum': binary(g.max),
  'Minimum math.minimum': binary(g.min),
  'Matmul linalg.matmul': binary(product),
  'Equal math.equal __operators__.eq': binary(g.equal),
  'NotEqual math.not_equal __operators__.ne': binary(g.notEqual),
  'Greater math.greater': binary(g.greater),
  'GreaterEqual math.greater_equal': binary(g.greaterEqual),
  'Less math.less': binary(g.less),
  'LessEqual math.less_equal': binary(g.lessEqual),
  'LogicalAnd math.logical_and': binary((a, b) => g.and(truth(a), truth(b))),
  'LogicalOr math.logical_or': binary((a, b) => g.or(truth(a), truth(b))),
  'LogicalNot math.logical_not': (call) => g.not(truth(first(call))),
  'Where where': choosing,
  'Negative math.negative': (call) => g.apply('Neg', [first(call)]),
  'Abs Absolute math.abs': (call) => g.abs(first(call)),
  'Square math.square': (call) => g.squared(first(call)),
  'Sqrt math.sqrt': unary('Sqrt'),
  'Rsqrt math.rsqrt': (call) => g.divide(1, g.sqrt(real(call))),
  'Exp math.exp': unary('Exp'),
  'Log math.log': unary('Log'),
  'Sin math.sin': unary('Sin'),
  'Cos math.cos': unary('Cos'),
  'Erf math.erf': unary('Erf'),
  'Tanh math.tanh': unary('Tanh'),
  'Sigmoid math.sigmoid': unary('Sigmoid'),
  'Softplus math.softplus': unary('Softplus'),
  'Relu nn.relu': unary('Relu'),
  'Relu6 nn.relu6': activation('relu6'),
  'Silu nn.silu': activation('silu'),
  HardSigmoid: activation('hard_sigmoid'),
  HardSilu: activation('hard_silu'),
  'LeakyRelu nn.leaky_relu': (call) =>
    g.leakyRelu(real(call), call.options.number('negative_slope', call.options.number('alpha', 0.2))),
  'Gelu nn.gelu': (call) =>
    g.gelu(real(call), call.options.flag('approximate', call.savedBy.major >= 3) ? 'tanh' : 'erf'),
  'Softmax nn.softmax': (call) => g.softmax(real(call), call.options.integer('axis', -1)),
  'LogSoftmax nn.log_softmax': (call) => g.logSoftmax(real(call), call.options.integer('axis', -1)),
  'Clip clip_by_value': clipping,
  'math.l2_normalize': (call) =>
    g.unitLength(real(call), axesOf(call, first(call)), call.options.number('epsilon', 1e-12)),
  'Mean math.reduce_mean': reduction('ReduceMean'),
  'Sum math.reduce_sum': reduction('ReduceSum'),
  'Max Amax math.reduce_max': reduction('ReduceMax'),
  'Min Amin math.reduce_min': reduction('ReduceMin'),
  'Any math.reduce_any': reduction(anyAlong),
  'All math.reduce_all': reduction((x, axes) => g.not(anyAlong(g.not(truth(x)), axes))),
  'Argmax math.argmax': largest,
};
