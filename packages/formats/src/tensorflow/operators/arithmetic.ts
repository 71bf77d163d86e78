import { add, apply, cast, clip, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { expand, fullLike } from '@inferloom/graph/build/move';
import { alongAxis, squared } from '@inferloom/graph/build/normalisation';
import { shapeOf } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { isConstant, scalar } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { broadcastShapes, isSameShape } from '@inferloom/graph/ops/dims';
import { isFloat } from '@inferloom/graph/tensor/cast';
import { fillOf, named, type Operator, type Operators } from './operands';

const binary =
  (work: (a: Value, b: Value) => Value): Operator =>
  ({ input }) =>
    work(input(0), input(1));

const plain = (op: string): Operator => binary((a, b) => apply(op, [a, b]));

/** Whether `b` leaves `a` as it is, as dropout's factors do at inference. */
const isNeutral = (a: Value, b: Value, number: number): boolean =>
  a.type === b.type && fillOf(b) === number && isSameShape(broadcastShapes([a.shape, b.shape]), a.shape);

const times = (a: Value, b: Value): Value => (isNeutral(a, b, 1) ? a : isNeutral(b, a, 1) ? b : multiply(a, b));
const over = (a: Value, b: Value): Value => (isNeutral(a, b, 1) ? a : divide(a, b));

/** With the sign of the divisor. */
function floorMod(a: Value, b: Value): Value {
  if (!isFloat(a.type)) return apply('Mod', [a, b]);
  const rest = apply('Mod', [a, b], { fmod: 1 });
  return where(compare('Less', multiply(apply('Sign', [rest]), b), 0), add(rest, b), rest);
}

const floorDiv = (a: Value, b: Value): Value =>
  isFloat(a.type) ? apply('Floor', [divide(a, b)]) : divide(subtract(a, floorMod(a, b)), b);

const unlessZero = (test: Value, result: Value): Value => where(compare('Equal', test, 0), 0, result);

export const ARITHMETIC: Operators = {
  ...named('Add AddV2', binary(add)),
  ...named('Div RealDiv', binary(over)),
  ...named(
    'Mod TruncateMod',
    binary((a, b) => apply('Mod', [a, b], { fmod: 1 })),
  ),
  Sub: binary(subtract),
  Mul: binary(times),
  Pow: plain('Pow'),
  Maximum: plain('Max'),
  Minimum: plain('Min'),
  FloorMod: binary(floorMod),
  FloorDiv: binary(floorDiv),
  TruncateDiv: binary((a, b) => (isFloat(a.type) ? unsupported('a truncating division of floats') : divide(a, b))),
  DivNoNan: binary((a, b) => unlessZero(b, divide(a, b))),
  MulNoNan: binary((a, b) => unlessZero(b, multiply(a, b))),
  SquaredDifference: binary((a, b) => squared(subtract(a, b))),
  AddN: ({ inputs, input }) => inputs.slice(1).reduce((sum, each) => add(sum, each), input()),
  ZerosLike: ({ input }) => fullLike(input(), 0),
  OnesLike: ({ input }) => fullLike(input(), 1),
  BiasAdd({ input, attributes }) {
    const isFirst = attributes.choice('data_format', ['NHWC', 'NCHW'], 'NHWC') === 'NCHW';
    return add(input(), isFirst ? alongAxis(input(1), input()) : input(1));
  },
  ClipByValue({ input }) {
    const [least, most] = [input(1), input(2)].map((each) =>
      isConstant(each) && each.shape.length === 0 ? each.data[0] : undefined,
    );
    if (least !== undefined && most !== undefined && least <= most) return clip(input(), least, most);
    return apply('Max', [apply('Min', [input(), input(2)]), input(1)]);
  },
  Cast({ input, attributes }) {
    const [x, type] = [input(), attributes.type('DstT')];
    if (attributes.flag('Truncate') && x.type === 'float64') unsupported('a cast that truncates');
    const fill = x.node && fillOf(x);
    return fill === undefined ? cast(x, type) : expand(cast(scalar(x.type, fill), type), shapeOf(x));
  },
};
