import { elu, leakyRelu, softmax } from '@inferloom/graph/build/activations';
import { add, apply, clip, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { sqrt, squared } from '@inferloom/graph/build/normalisation';
import type { Value } from '@inferloom/graph/build/value';
import { isFloat } from '@inferloom/graph/tensor/cast';
import { named, type Operator, type Operators } from './operands';

/** These have the same name in ONNX. */
const SAME =
  'Abs Neg Sign Sqrt Exp Log Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Tanh Erf Ceil Sigmoid Selu Softplus Softsign';

const unary =
  (work: (x: Value) => Value): Operator =>
  ({ input }) =>
    work(input());

/** Near 0, where the plain form loses all its digits, the first terms of the series take over. */
const nearZero = (x: Value, half: number, plain: Value): Value =>
  where(compare('Less', apply('Abs', [x]), 2 ** -7), multiply(x, add(multiply(x, half), 1)), plain);

export const UNARY: Operators = {
  ...Object.fromEntries(SAME.split(' ').map((op) => [op, unary((x) => apply(op, [x]))])),
  ...named(
    'Round Rint',
    unary((x) => (isFloat(x.type) ? apply('Round', [x]) : x)),
  ),
  ...named(
    'Reciprocal Inv',
    unary((x) => divide(1, x)),
  ),
  Square: unary(squared),
  Rsqrt: unary((x) => divide(1, sqrt(x))),
  Erfc: unary((x) => subtract(1, apply('Erf', [x]))),
  Log1p: unary((x) => nearZero(x, -0.5, apply('Log', [add(x, 1)]))),
  Expm1: unary((x) => nearZero(x, 0.5, subtract(apply('Exp', [x]), 1))),
  Relu: unary((x) => (isFloat(x.type) ? apply('Relu', [x]) : apply('Max', [x, 0]))),
  Relu6: unary((x) => clip(x, 0, 6)),
  Elu: unary(elu),
  LeakyRelu: ({ input, attributes }) => leakyRelu(input(), attributes.number('alpha', 0.2)),
  Softmax: unary(softmax),
  LogSoftmax: unary((x) => softmax(x, -1, 'LogSoftmax')),
};
