import * as g from '@inferloom/graph/build';
import { broadcastShapes, isFloat, isSameShape, unsupported, type Value } from '@inferloom/graph/build';
import { binary } from '../../layer-inputs';
import { fillOf, type Operators } from './operands';

/** Whether `b` is all `number` and does not broadcast `a`, like dropout's factors of 1 at inference. */
const isNeutral = (a: Value, b: Value, number: number): boolean =>
  a.type === b.type && fillOf(b) === number && isSameShape(broadcastShapes([a.shape, b.shape]), a.shape);

const times = (a: Value, b: Value): Value => (isNeutral(a, b, 1) ? a : isNeutral(b, a, 1) ? b : g.multiply(a, b));
const over = (a: Value, b: Value): Value => (isNeutral(a, b, 1) ? a : g.divide(a, b));

/** With the sign of the divisor. */
function floorMod(a: Value, b: Value): Value {
  if (!isFloat(a.type)) return g.apply('Mod', [a, b]);
  const rest = g.apply('Mod', [a, b], { fmod: 1 });
  return g.where(g.less(g.multiply(g.apply('Sign', [rest]), b), 0), g.add(rest, b), rest);
}

const floorDiv = (a: Value, b: Value): Value =>
  isFloat(a.type) ? g.apply('Floor', [g.divide(a, b)]) : g.divide(g.subtract(a, floorMod(a, b)), b);

const unlessZero = (test: Value, result: Value): Value => g.where(g.equal(test, 0), 0, result);

export const ARITHMETIC: Operators = {
  'Add AddV2': binary(g.add),
  'Div RealDiv': binary(over),
  'Mod TruncateMod': binary((a, b) => g.apply('Mod', [a, b], { fmod: 1 })),
  Sub: binary(g.subtract),
  Mul: binary(times),
  Pow: binary(g.pow),
  Maximum: binary(g.max),
  Minimum: binary(g.min),
  FloorMod: binary(floorMod),
  FloorDiv: binary(floorDiv),
  TruncateDiv: binary((a, b) => (isFloat(a.type) ? unsupported('a truncating division of floats') : g.divide(a, b))),
  DivNoNan: binary((a, b) => unlessZero(b, g.divide(a, b))),
  MulNoNan: binary((a, b) => unlessZero(b, g.multiply(a, b))),
  SquaredDifference: binary((a, b) => g.squared(g.subtract(a, b))),
  AddN: ({ inputs, input }) => inputs.slice(1).reduce(g.add, input()),
  ZerosLike: ({ input }) => g.fullLike(input(), 0),
  OnesLike: ({ input }) => g.fullLike(input(), 1),
  BiasAdd({ input, attributes }) {
    const isFirst = attributes.choice('data_format', ['NHWC', 'NCHW'], 'NHWC') === 'NCHW';
    return g.add(input(), isFirst ? g.alongAxis(input(1), input()) : input(1));
  },
  ClipByValue({ input }) {
    const [least, most] = [input(1), input(2)].map((each) =>
      g.isConstant(each) && each.shape.length === 0 ? each.data[0] : undefined,
    );
    if (least !== undefined && most !== undefined && least <= most) return g.clip(input(), least, most);
    return g.max(g.min(input(), input(2)), input(1));
  },
  Cast({ input, attributes }) {
    const [x, type] = [input(), attributes.type('DstT')];
    if (attributes.flag('Truncate') && x.type === 'float64') unsupported('a cast that truncates');
    const fill = x.node && fillOf(x);
    return fill === undefined ? g.cast(x, type) : g.expand(g.cast(g.scalar(x.type, fill), type), g.shapeOf(x));
  },
};
