import * as g from '@inferloom/graph/build';
import { broadcastShapes, isSameShape, unsupported, type Value } from '@inferloom/graph/build';
import { binary, unary } from '../../layer-inputs';
import { forOperators } from '../../tables';
import { fillOf, type Operands, type Operator, type Operators } from './operands';

const isNan = (x: Value): Value => g.apply('IsNaN', [x]);
const isInfinite = (x: Value): Value => g.apply('IsInf', [x]);

/** ONNX Runtime compares, selects and reduces only the wider types. */
export const widened = (x: Value): Value => (/^(bool|u?int(8|16))$/.test(x.type) ? g.cast(x, 'int32') : x);

export const comparing = (op: string): Operator => binary((a, b) => g.apply(op, [widened(a), widened(b)]));

function isEqual({ input, attributes }: Operands): Value {
  const [a, b] = [input(0), input(1)];
  const mayDiffer = a.shape.length > 0 && b.shape.length > 0 && !isSameShape(a.shape, b.shape);
  // TensorFlow would then answer "no" for shapes that do not broadcast.
  if (!attributes.flag('incompatible_shape_error', true) && mayDiffer)
    unsupported('a comparison of shapes that may not match');
  return g.equal(widened(a), widened(b));
}

export function choose(condition: Value, yes: Value, no: Value): Value {
  const fill = fillOf(condition);
  const taken = fill ? yes : no;
  if (fill !== undefined && isSameShape(broadcastShapes([condition.shape, yes.shape, no.shape]), taken.shape))
    return taken;
  return g.cast(g.where(condition, widened(yes), widened(no)), yes.type);
}

export const LOGIC: Operators = {
  Equal: isEqual,
  NotEqual: (operands) => g.not(isEqual(operands)),
  ...forOperators('Less LessEqual=LessOrEqual Greater', comparing),
  LogicalAnd: binary(g.and),
  LogicalOr: binary(g.or),
  LogicalNot: unary(g.not),
  IsNan: unary(isNan),
  IsInf: unary(isInfinite),
  IsFinite: unary((x) => g.not(g.or(isNan(x), isInfinite(x)))),
  SelectV2: ({ input }) => choose(input(0), input(1), input(2)),
  // A list chooses among rows.
  Select: ({ input }) =>
    choose(input().shape.length === 1 ? g.alongAxis(input(), input(1), 0) : input(), input(1), input(2)),
};
