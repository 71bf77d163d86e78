import type { ElementType } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { isFloat, type Value } from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';
import { unary } from '../../layer-inputs';
import { forOperators } from '../../tables';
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
  return g.cast(most && isFloat(x.type) ? g.apply('Mod', [g.cast(x, 'int32'), most - least + 1]) : x, type);
}

/** PaddlePaddle's rule, which is the only other one, is refused. */
export const checkBroadcast = (attributes: Attributes): unknown =>
  attributes.choice('auto_broadcast', ['numpy', 'none', 'explicit'], 'numpy');

function binary(work: (a: Value, b: Value) => Value): Translator {
  return ({ attributes, input }) => {
    checkBroadcast(attributes);
    const [a, b] = [input(0), input(1)];
    const limits = NARROW[a.type];
    if (!limits) return work(a, b);
    // OpenVINO saturates narrow integers, where ONNX wraps them.
    const wide = work(g.cast(a, 'int32'), g.cast(b, 'int32'));
    return wide.type === 'bool' ? wide : g.cast(g.clip(wide, ...limits), a.type);
  };
}

const plain = (op: string): Translator => binary((a, b) => g.apply(op, [a, b]));

function floorMod(a: Value, b: Value): Value {
  return isFloat(a.type) ? g.subtract(a, g.multiply(g.apply('Floor', [g.divide(a, b)]), b)) : g.apply('Mod', [a, b]);
}

const division: Translator = (operands) => {
  const roundsDown = operands.attributes.flag('m_pythondiv', true);
  const exact = (a: Value, b: Value): Value => (roundsDown && !isFloat(a.type) ? g.subtract(a, floorMod(a, b)) : a);
  return binary((a, b) => g.divide(exact(a, b), b))(operands);
};

const round: Translator = ({ attributes, input }) => {
  const x = input();
  const mode = attributes.choice('mode', ['half_to_even', 'half_away_from_zero'], 'half_to_even');
  if (!isFloat(x.type)) return x;
  if (mode === 'half_to_even') return g.apply('Round', [x]);
  return g.multiply(g.apply('Sign', [x]), g.apply('Floor', [g.add(g.abs(x), 0.5)]));
};

const rounding = (op: string): Translator => unary((x) => (isFloat(x.type) ? g.apply(op, [x]) : x));

const PLAIN = `Add Subtract=Sub Multiply=Mul Power=Pow Maximum=Max Minimum=Min Equal Less LessEqual=LessOrEqual Greater
  GreaterEqual=GreaterOrEqual LogicalAnd=And LogicalOr=Or LogicalXor=Xor`;

export const ARITHMETIC: Translators = {
  ...forOperators(PLAIN, plain),
  Divide: division,
  FloorMod: binary(floorMod),
  Mod: binary((a, b) => g.apply('Mod', [a, b], { fmod: 1 })),
  SquaredDifference: binary((a, b) => g.squared(g.subtract(a, b))),
  NotEqual: binary(g.notEqual),
  LogicalNot: unary(g.not),
  Select: ({ attributes, input }) => {
    checkBroadcast(attributes);
    return g.where(input(0), input(1), input(2));
  },
  Round: round,
  Floor: rounding('Floor'),
  Ceiling: rounding('Ceil'),
  Convert: ({ attributes, input }) => convert(input(), typeNamed(attributes, 'destination_type')),
  ConvertLike: ({ input }) => convert(input(0), input(1).type),
  Identity: ({ input }) => input(),
};
