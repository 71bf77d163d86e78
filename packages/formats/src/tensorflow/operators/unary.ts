import * as g from '@inferloom/graph/build';
import { isFloat, type Value } from '@inferloom/graph/build';
import { unary } from '../../layer-inputs';
import { forOperators } from '../../tables';
import type { Operators } from './operands';

/** These have the same name in ONNX. */
const SAME = `Abs Neg Sign Sqrt Exp Log Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Tanh Erf Ceil Sigmoid Selu
  Softplus Softsign`;

/** Near 0, where the plain form loses all its digits, the first terms of the series take over. */
const nearZero = (x: Value, half: number, plain: Value): Value =>
  g.where(g.less(g.abs(x), 2 ** -7), g.multiply(x, g.add(g.multiply(x, half), 1)), plain);

export const UNARY: Operators = {
  ...forOperators(SAME, unary),
  'Round Rint': unary((x) => (isFloat(x.type) ? g.apply('Round', [x]) : x)),
  'Reciprocal Inv': unary((x) => g.divide(1, x)),
  Square: unary(g.squared),
  Rsqrt: unary((x) => g.divide(1, g.sqrt(x))),
  Erfc: unary((x) => g.subtract(1, g.apply('Erf', [x]))),
  Log1p: unary((x) => nearZero(x, -0.5, g.apply('Log', [g.add(x, 1)]))),
  Expm1: unary((x) => nearZero(x, 0.5, g.subtract(g.exp(x), 1))),
  Relu: unary((x) => (isFloat(x.type) ? g.relu(x) : g.max(x, 0))),
  Relu6: unary((x) => g.clip(x, 0, 6)),
  Elu: unary(g.elu),
  LeakyRelu: ({ input, attributes }) => g.leakyRelu(input(), attributes.number('alpha', 0.2)),
  Softmax: unary(g.softmax),
  LogSoftmax: unary(g.logSoftmax),
};
