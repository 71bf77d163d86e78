import type { ElementType } from '@inferloom/core';
import { add, apply, cast, clip, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import type { Value } from '@inferloom/graph/build/value';
import { isFloat } from '@inferloom/graph/tensor/cast';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

const NARROW: Partial<Record<ElementType, [least: number, most: number]>> = {
  int8: [-128, 127],
  uint8: [0, 255],
  int16: [-32768, 32767],
  uint16: [0, 65535],
};

/** A number that does not fit wraps round, which ONNX promises only for integers. */
function convert(x: Value, type: ElementType): Value {
  const [least, most] = NARROW[type] ?? [0, 0];
  return cast(most && isFloat(x.type) ? apply('Mod', [cast(x, 'int32'), most - least + 1]) : x, type);
}

function binary(work: (a: Value, b: Value) => Value): Translator {
  return ({ attributes, input }) => {
    attributes.choice('auto_broadcast', ['numpy', 'none', 'explicit'], 'numpy');
    const [a, b] = [input(0), input(1)];
    const limits = NARROW[a.type];
    if (!limits) return work(a, b);
    // OpenVINO saturates narrow integers, where ONNX wraps them.
    const wide = work(cast(a, 'int32'), cast(b, 'int32'));
    return wide.type === 'bool' ? wide : cast(clip(wide, ...limits), a.type);
  };
}

const plain = (op: string): Translator => binary((a, b) => apply(op, [a, b]));
const comparison = (op: string): Translator => binary((a, b) => compare(op, a, b));

function floorMod(a: Value, b: Value): Value {
  return isFloat(a.type) ? subtract(a, multiply(apply('Floor', [divide(a, b)]), b)) : apply('Mod', [a, b]);
}

const division: Translator = (operands) => {
  const roundsDown = operands.attributes.flag('m_pythondiv', true);
  const exact = (a: Value, b: Value): Value => (roundsDown && !isFloat(a.type) ? subtract(a, floorMod(a, b)) : a);
  return binary((a, b) => divide(exact(a, b), b))(operands);
};

const round: Translator = ({ attributes, input }) => {
  const x = input();
  const mode = attributes.choice('mode', ['half_to_even', 'half_away_from_zero'], 'half_to_even');
  if (!isFloat(x.type)) return x;
  if (mode === 'half_to_even') return apply('Round', [x]);
  return multiply(apply('Sign', [x]), apply('Floor', [add(apply('Abs', [x]), 0.5)]));
};

const rounding =
  (op: string): Translator =>
  ({ input }) =>
    isFloat(input().type) ? apply(op, [input()]) : input();

export const ARITHMETIC: Translators = {
  Add: plain('Add'),
  Subtract: plain('Sub'),
  Multiply: plain('Mul'),
  Divide: division,
  Power: plain('Pow'),
  Maximum: plain('Max'),
  Minimum: plain('Min'),
  FloorMod: binary(floorMod),
  Mod: binary((a, b) => apply('Mod', [a, b], { fmod: 1 })),
  SquaredDifference: binary((a, b) => {
    const difference = subtract(a, b);
    return multiply(difference, difference);
  }),
  Equal: comparison('Equal'),
  NotEqual: binary((a, b) => apply('Not', [compare('Equal', a, b)])),
  Less: comparison('Less'),
  LessEqual: comparison('LessOrEqual'),
  Greater: comparison('Greater'),
  GreaterEqual: comparison('GreaterOrEqual'),
  LogicalAnd: plain('And'),
  LogicalOr: plain('Or'),
  LogicalXor: plain('Xor'),
  LogicalNot: ({ input }) => apply('Not', [input()]),
  Select: ({ attributes, input }) => {
    attributes.choice('auto_broadcast', ['numpy', 'none', 'explicit'], 'numpy');
    return where(input(0), input(1), input(2));
  },
  Round: round,
  Floor: rounding('Floor'),
  Ceiling: rounding('Ceil'),
  Convert: ({ attributes, input }) => convert(input(), typeNamed(attributes, 'destination_type')),
  ConvertLike: ({ input }) => convert(input(0), input(1).type),
  Identity: ({ input }) => input(),
};
