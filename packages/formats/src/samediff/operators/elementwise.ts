import * as g from '@inferloom/graph/build';
import { unsupported, type Value } from '@inferloom/graph/build';
import { gelu, rationalTanh } from '../../dl4j/activations';
import { forOperators } from '../../tables';
import { computedType } from '../document';
import { asTensorFlow, integerAt, likeTensorFlow, type Operands, type Operators, promoted } from './operands';

const UNARY = `abs neg sign sqrt rsqrt square reciprocal exp expm1 log log1p floor ceil round sin cos tan asin acos atan
  sinh cosh tanh erf erfc sigmoid softplus softsign selu isnan=IsNan isinf=IsInf isfinite=IsFinite zeroslike=ZerosLike
  ones_as=OnesLike`;
const BINARY = `add subtract=Sub multiply=Mul divide=Div pow maximum minimum floordiv=FloorDiv floormod=FloorMod
  squaredsubtract=SquaredDifference equals=Equal not_equals=NotEqual greater greater_equal=GreaterEqual less
  less_equal=LessEqual mergeadd=AddN`;
const BY_SCALAR = `add_scalar=Add sub_scalar=Sub mul_scalar=Mul div_scalar=Div max_scalar=Maximum scalar_min=Minimum
  equals_scalar=Equal notequals_scalar=NotEqual greaterthan_scalar=Greater greaterthanorequal_scalar=GreaterEqual
  lessthan_scalar=Less lessthanorequal_scalar=LessEqual`;

const withScalar = ({ x, input }: Operands): Value[] => [x, g.cast(input(1), x.type)];
const logical = (op: string) => (operands: Operands) =>
  g.apply(op, [g.cast(operands.x, 'bool'), g.cast(operands.input(1), 'bool')]);
const floorOf = ({ inputs, floats }: Operands): number =>
  inputs[1] ? g.numberIn(inputs[1], 'a threshold') : (floats[0] ?? 0);

export const ELEMENTWISE: Operators = {
  ...likeTensorFlow(UNARY, ({ x }) => [x]),
  ...likeTensorFlow(BINARY, ({ inputs }) => promoted(inputs)),
  ...likeTensorFlow(BY_SCALAR, withScalar),
  ...likeTensorFlow('reversesubtract=Sub reversedivide=Div', ({ inputs }) => promoted(inputs).toReversed()),
  ...likeTensorFlow('rsub_scalar=Sub rdiv_scalar=Div', (operands) => withScalar(operands).reverse()),
  ...forOperators('and or xor', logical),
  mergeavg: ({ inputs }) => g.divide(asTensorFlow('AddN', inputs), inputs.length),
  mergemax: ({ inputs }) => inputs.reduce(g.max),
  where: ({ inputs }) => (inputs.length === 3 ? asTensorFlow('Select', inputs) : unsupported('a Where of one operand')),
  identity: ({ x }) => x,
  cast: (operands) => g.cast(operands.x, computedType(integerAt(operands, 0))),
  clipbyvalue: ({ x, inputs, floats: [least = 0, most = 0] }) =>
    inputs.length === 3 ? asTensorFlow('ClipByValue', promoted(inputs)) : g.clip(x, least, most),
  cube: ({ x }) => g.multiply(g.squared(x), x),

  relu: (operands) => (floorOf(operands) ? g.max(operands.x, floorOf(operands)) : g.relu(operands.x)),
  relu6: (operands) => g.clip(operands.x, floorOf(operands), 6),
  leakyrelu: (operands) => g.leakyRelu(operands.x, floorOf(operands)),
  prelu({ x, input, integers: shared }) {
    const lengths = x.shape.slice(1).map((length, at) => (shared.includes(at + 1) ? 1 : Number(length) || -1));
    return g.apply('PRelu', [x, g.reshape(input(1), lengths)]);
  },
  elu: ({ x, floats }) => g.elu(x, floats[0]),
  gelu: ({ x }) => gelu(x, false),
  precise_gelu: ({ x }) => gelu(x, true),
  swish: ({ x }) => g.silu(x),
  hard_sigmoid: ({ x }) => g.hardSigmoid(x, 0.2),
  hardtanh: ({ x }) => g.clip(x, -1, 1),
  rational_tanh: ({ x }) => rationalTanh(x),
  rectified_tanh: ({ x }) => g.relu(g.tanh(x)),
  logsigmoid: ({ x }) => g.logSigmoid(x),
  softmax: ({ x, integers }) => g.softmax(x, integers[0]),
  log_softmax: ({ x, integers }) => g.logSoftmax(x, integers[0]),
};
