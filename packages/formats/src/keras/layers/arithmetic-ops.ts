import { gelu, leakyRelu, softmax } from '@inferloom/graph/build/activations';
import { apply, cast, clip, compare, divide, where } from '@inferloom/graph/build/elementwise';
import { matMul, swapLast } from '@inferloom/graph/build/matmul';
import { sqrt, squared } from '@inferloom/graph/build/normalisation';
import { argMax, reduce } from '@inferloom/graph/build/reduce';
import { squeeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { count } from '@inferloom/graph/ops/dims';
import { FUNCTIONS } from './activations';
import { type Call, type Translator, typeNamed } from './call';
import { anyAlong } from './core';
import { unitLength } from './normalisation';
import { inCommonType, operand, wholeNumbers } from './operands';

/** The names of an operation: the classes of `keras.ops`, and the functions of TensorFlow that Keras 2 wraps. */
export type Operations = [names: string, translator: Translator][];

export const first = ({ argument }: Call): Value => operand(argument(0, 'x', 'input', 'tensor'));
const real = (call: Call): Value => cast(first(call), 'float32');
const truth = (x: Value): Value => cast(x, 'bool');
const not = (x: Value): Value => apply('Not', [truth(x)]);

const unary =
  (op: string): Translator =>
  (call) =>
    apply(op, [real(call)]);
const named =
  (name: string): Translator =>
  (call) =>
    FUNCTIONS[name]?.(real(call), call) as Value;

const binary =
  (work: string | ((a: Value, b: Value, call: Call) => Value)): Translator =>
  (call) => {
    const [a, b] = inCommonType([call.argument(0, 'x1', 'x', 'a'), call.argument(1, 'x2', 'y', 'b')]) as [Value, Value];
    return typeof work === 'string' ? apply(work, [a, b]) : work(a, b, call);
  };

const comparison = (op: string): Translator => binary((a, b) => compare(op, a, b));

function axesOf({ argument }: Call, x: Value): number[] {
  return wholeNumbers(argument(1, 'axis') ?? count(x.shape.length));
}

const reduction =
  (work: string | ((x: Value, axes: number[]) => Value)): Translator =>
  (call) => {
    const x = work === 'ReduceMean' ? real(call) : first(call);
    const [axes, keeps] = [axesOf(call, x), call.options.flag('keepdims')];
    call.options.off('initial');
    if (typeof work === 'string') return reduce(work, x, axes, keeps);
    return keeps ? work(x, axes) : squeeze(work(x, axes), axes);
  };

function product(a: Value, b: Value, { options }: Call): Value {
  return matMul(options.flag('transpose_a') ? swapLast(a) : a, b, options.flag('transpose_b'));
}

const clipping: Translator = (call) => {
  const { options } = call;
  const least = options.number('x_min', options.number('clip_value_min', -Infinity));
  return clip(first(call), least, options.number('x_max', options.number('clip_value_max', Infinity)));
};

const largest: Translator = (call) => {
  const x = first(call);
  const axis = call.options.integer('axis', call.savedBy.major < 3 ? 0 : undefined);
  const index = cast(
    argMax(x, axis),
    call.savedBy.major < 3 ? typeNamed(call.options.get('output_type') ?? 'int64') : 'int32',
  );
  return call.options.flag('keepdims') ? index : squeeze(index, [axis]);
};

const choosing: Translator = ({ argument }) => {
  const [a, b] = inCommonType([argument(1, 'x1', 'x'), argument(2, 'x2', 'y')]) as [Value, Value];
  return where(truth(operand(argument(0, 'condition'))), a, b);
};

export const ARITHMETIC_OPS: Operations = [
  ['Add math.add __operators__.add', binary('Add')],
  ['Subtract math.subtract', binary('Sub')],
  ['Multiply math.multiply', binary('Mul')],
  ['Divide TrueDivide math.divide math.truediv', binary((a, b) => divide(cast(a, 'float32'), cast(b, 'float32')))],
  ['Power math.pow', binary('Pow')],
  ['Maximum math.maximum', binary('Max')],
  ['Minimum math.minimum', binary('Min')],
  ['Matmul linalg.matmul', binary(product)],
  ['Equal math.equal __operators__.eq', comparison('Equal')],
  ['NotEqual math.not_equal __operators__.ne', binary((a, b) => not(compare('Equal', a, b)))],
  ['Greater math.greater', comparison('Greater')],
  ['GreaterEqual math.greater_equal', comparison('GreaterOrEqual')],
  ['Less math.less', comparison('Less')],
  ['LessEqual math.less_equal', comparison('LessOrEqual')],
  ['LogicalAnd math.logical_and', binary((a, b) => apply('And', [truth(a), truth(b)]))],
  ['LogicalOr math.logical_or', binary((a, b) => apply('Or', [truth(a), truth(b)]))],
  ['LogicalNot math.logical_not', (call) => not(first(call))],
  ['Where where', choosing],
  ['Negative math.negative', (call) => apply('Neg', [first(call)])],
  ['Abs Absolute math.abs', (call) => apply('Abs', [first(call)])],
  ['Square math.square', (call) => squared(first(call))],
  ['Sqrt math.sqrt', unary('Sqrt')],
  ['Rsqrt math.rsqrt', (call) => divide(1, sqrt(real(call)))],
  ['Exp math.exp', unary('Exp')],
  ['Log math.log', unary('Log')],
  ['Sin math.sin', unary('Sin')],
  ['Cos math.cos', unary('Cos')],
  ['Erf math.erf', unary('Erf')],
  ['Tanh math.tanh', unary('Tanh')],
  ['Sigmoid math.sigmoid', unary('Sigmoid')],
  ['Softplus math.softplus', unary('Softplus')],
  ['Relu nn.relu', unary('Relu')],
  ['Relu6 nn.relu6', named('relu6')],
  ['Silu nn.silu', named('silu')],
  ['HardSigmoid', named('hard_sigmoid')],
  ['HardSilu', named('hard_silu')],
  [
    'LeakyRelu nn.leaky_relu',
    (call) => leakyRelu(real(call), call.options.number('negative_slope', call.options.number('alpha', 0.2))),
  ],
  [
    'Gelu nn.gelu',
    (call) => gelu(real(call), call.options.flag('approximate', call.savedBy.major >= 3) ? 'tanh' : 'erf'),
  ],
  ['Softmax nn.softmax', (call) => softmax(real(call), call.options.integer('axis', -1))],
  ['LogSoftmax nn.log_softmax', (call) => softmax(real(call), call.options.integer('axis', -1), 'LogSoftmax')],
  ['Clip clip_by_value', clipping],
  [
    'math.l2_normalize',
    (call) => unitLength(real(call), axesOf(call, first(call)), call.options.number('epsilon', 1e-12)),
  ],
  ['Mean math.reduce_mean', reduction('ReduceMean')],
  ['Sum math.reduce_sum', reduction('ReduceSum')],
  ['Max Amax math.reduce_max', reduction('ReduceMax')],
  ['Min Amin math.reduce_min', reduction('ReduceMin')],
  ['Any math.reduce_any', reduction(anyAlong)],
  ['All math.reduce_all', reduction((x, axes) => not(anyAlong(not(x), axes)))],
  ['Argmax math.argmax', largest],
];
