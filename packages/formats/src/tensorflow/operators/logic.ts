import { apply, cast, compare, where } from '@inferloom/graph/build/elementwise';
import { alongAxis } from '@inferloom/graph/build/normalisation';
import type { Value } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { broadcastShapes, isSameShape } from '@inferloom/graph/ops/dims';
import { fillOf, type Operands, type Operator, type Operators } from './operands';

const not = (x: Value): Value => apply('Not', [x]);
const isNan = (x: Value): Value => apply('IsNaN', [x]);
const isInfinite = (x: Value): Value => apply('IsInf', [x]);

/** ONNX Runtime compares, selects and reduces only the wider types. */
export const widened = (x: Value): Value => (/^(bool|u?int(8|16))$/.test(x.type) ? cast(x, 'int32') : x);

export const comparing =
  (op: string): Operator =>
  ({ input }) =>
    compare(op, widened(input(0)), widened(input(1)));

function equal({ input, attributes }: Operands): Value {
  const [a, b] = [input(0), input(1)];
  // TensorFlow would then answer "no" for shapes that do not broadcast.
  if (
    !attributes.flag('incompatible_shape_error', true) &&
    a.shape.length > 0 &&
    b.shape.length > 0 &&
    !isSameShape(a.shape, b.shape)
  )
    unsupported('a comparison of shapes that may not match');
  return compare('Equal', widened(a), widened(b));
}

export function choose(condition: Value, yes: Value, no: Value): Value {
  const fill = fillOf(condition);
  const taken = fill ? yes : no;
  if (fill !== undefined && isSameShape(broadcastShapes([condition.shape, yes.shape, no.shape]), taken.shape))
    return taken;
  return cast(where(condition, widened(yes), widened(no)), yes.type);
}

export const LOGIC: Operators = {
  Equal: equal,
  NotEqual: (operands) => not(equal(operands)),
  Less: comparing('Less'),
  LessEqual: comparing('LessOrEqual'),
  Greater: comparing('Greater'),
  LogicalAnd: ({ input }) => apply('And', [input(0), input(1)]),
  LogicalOr: ({ input }) => apply('Or', [input(0), input(1)]),
  LogicalNot: ({ input }) => not(input()),
  IsNan: ({ input }) => isNan(input()),
  IsInf: ({ input }) => isInfinite(input()),
  IsFinite: ({ input }) => not(apply('Or', [isNan(input()), isInfinite(input())])),
  SelectV2: ({ input }) => choose(input(0), input(1), input(2)),
  // A list chooses among rows.
  Select: ({ input }) =>
    choose(input().shape.length === 1 ? alongAxis(input(), input(1), 0) : input(), input(1), input(2)),
};
