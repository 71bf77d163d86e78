import { elu, hardSigmoid, leakyRelu, logSigmoid, silu, softmax } from '@inferloom/graph/build/activations';
import { apply, cast, clip, divide, multiply } from '@inferloom/graph/build/elementwise';
import { numberIn } from '@inferloom/graph/build/known';
import { squared } from '@inferloom/graph/build/normalisation';
import { reshape } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { gelu, rationalTanh } from '../../dl4j/activations';
import { computedType } from '../document';
import { asTensorFlow, integerAt, type Operands, type Operators, promoted, tableOf } from './operands';

const UNARY = `abs neg sign sqrt rsqrt square reciprocal exp expm1 log log1p floor ceil round sin cos tan asin acos atan
  sinh cosh tanh erf erfc sigmoid softplus softsign selu isnan=IsNan isinf=IsInf isfinite=IsFinite zeroslike=ZerosLike
  ones_as=OnesLike`;
const BINARY = `add subtract=Sub multiply=Mul divide=Div pow maximum minimum floordiv=FloorDiv floormod=FloorMod
  squaredsubtract=SquaredDifference equals=Equal not_equals=NotEqual greater greater_equal=GreaterEqual less
  less_equal=LessEqual mergeadd=AddN`;
const BY_SCALAR = `add_scalar=Add sub_scalar=Sub mul_scalar=Mul div_scalar=Div max_scalar=Maximum scalar_min=Minimum
  equals_scalar=Equal notequals_scalar=NotEqual greaterthan_scalar=Greater greaterthanorequal_scalar=GreaterEqual
  lessthan_scalar=Less lessthanorequal_scalar=LessEqual`;

const withScalar = ({ x, input }: Operands): Value[] => [x, cast(input(1), x.type)];
const floorOf = ({ inputs, floats }: Operands): number =>
  inputs[1] ? numberIn(inputs[1], 'a threshold') : (floats[0] ?? 0);

export const ELEMENTWISE: Operators = {
  ...tableOf(
    UNARY,
    (op) =>
      ({ x }) =>
        asTensorFlow(op, [x]),
  ),
  ...tableOf(
    BINARY,
    (op) =>
      ({ inputs }) =>
        asTensorFlow(op, promoted(inputs)),
  ),
  ...tableOf(BY_SCALAR, (op) => (operands) => asTensorFlow(op, withScalar(operands))),
  ...tableOf(
    'reversesubtract=Sub reversedivide=Div',
    (op) =>
      ({ inputs }) =>
        asTensorFlow(op, promoted(inputs).toReversed()),
  ),
  ...tableOf('rsub_scalar=Sub rdiv_scalar=Div', (op) => (operands) => asTensorFlow(op, withScalar(operands).reverse())),
  ...tableOf(
    'and or xor',
    (op) =>
      ({ x, input }) =>
        apply(op, [cast(x, 'bool'), cast(input(1), 'bool')]),
  ),
  mergeavg: ({ inputs }) => divide(asTensorFlow('AddN', inputs), inputs.length),
  mergemax: ({ inputs }) => inputs.reduce((most, each) => apply('Max', [most, each])),
  where: ({ inputs }) => (inputs.length === 3 ? asTensorFlow('Select', inputs) : unsupported('a Where of one operand')),
  identity: ({ x }) => x,
  cast: (operands) => cast(operands.x, computedType(integerAt(operands, 0))),
  clipbyvalue: ({ x, inputs, floats: [least = 0, most = 0] }) =>
    inputs.length === 3 ? asTensorFlow('ClipByValue', promoted(inputs)) : clip(x, least, most),
  cube: ({ x }) => multiply(squared(x), x),

  relu: (operands) => (floorOf(operands) ? apply('Max', [operands.x, floorOf(operands)]) : apply('Relu', [operands.x])),
  relu6: (operands) => clip(operands.x, floorOf(operands), 6),
  leakyrelu: (operands) => leakyRelu(operands.x, floorOf(operands)),
  prelu({ x, input, integers: shared }) {
    const lengths = x.shape.slice(1).map((length, at) => (shared.includes(at + 1) ? 1 : Number(length) || -1));
    return apply('PRelu', [x, reshape(input(1), lengths)]);
  },
  elu: ({ x, floats }) => elu(x, floats[0]),
  gelu: ({ x }) => gelu(x, false),
  precise_gelu: ({ x }) => gelu(x, true),
  swish: ({ x }) => silu(x),
  hard_sigmoid: ({ x }) => hardSigmoid(x, 0.2),
  hardtanh: ({ x }) => clip(x, -1, 1),
  rational_tanh: ({ x }) => rationalTanh(x),
  rectified_tanh: ({ x }) => apply('Relu', [apply('Tanh', [x])]),
  logsigmoid: ({ x }) => logSigmoid(x),
  softmax: ({ x, integers }) => softmax(x, integers[0]),
  log_softmax: ({ x, integers }) => softmax(x, integers[0], 'LogSoftmax'),
};
