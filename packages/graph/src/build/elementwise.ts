import { ARRAY_OF, type ElementType } from '@inferloom/core';
import { ONNX_TYPES } from '../element-types';
import { broadcastShapes, type Dim, isKnown, product, quotient, unknown } from './dims';
import { invalid } from './problems';
import { broadcastStrides, walker } from './strides';
import type { Attributes } from './value';
import { emit, isConstant, isFloat, roomFor, scalar, type Value } from './value';

/** A number takes the type of the tensor beside it. */
export type Operand = Value | number;

type Fold = (a: number, b: number, c: number) => number | boolean;

/** The operators that are worked out at load when their operands are known. */
const FOLDS: Record<string, Fold> = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
  Mod: (a, b) => a - Math.floor(a / b) * b,
  Pow: (a, b) => a ** b,
  Max: (a, b) => Math.max(a, b),
  Min: (a, b) => Math.min(a, b),
  Neg: (a) => -a,
  Abs: Math.abs,
  Sign: Math.sign,
  Sqrt: Math.sqrt,
  Floor: Math.floor,
  Ceil: Math.ceil,
  Round: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  Equal: (a, b) => a === b,
  Less: (a, b) => a < b,
  LessOrEqual: (a, b) => a <= b,
  Greater: (a, b) => a > b,
  GreaterOrEqual: (a, b) => a >= b,
  And: (a, b) => a && b,
  Or: (a, b) => a || b,
  Not: (a) => !a,
  Where: (condition, a, b) => (condition ? a : b),
  Cast: (a) => a,
};

/** What is still known when an element is free. */
function foldFree(op: string, [a = 0, b = 0, c = 0]: Dim[]): Dim {
  if (op === 'Cast' || (op === 'Add' && b === 0)) return a;
  if (op === 'Where' && isKnown(a)) return a ? b : c;
  if (op === 'Mul' && [a, b].every((dim) => !isKnown(dim) || Number.isInteger(dim))) return product([a, b]);
  return (op === 'Div' ? quotient(a, b) : undefined) ?? unknown();
}

/** Rounds or wraps a number as the type would. */
function narrowing(type: ElementType): (number: number) => number {
  if (type === 'bool') return (number) => Number(number !== 0);
  if (type === 'int64' || type === 'uint64' || type === 'string') return (number) => Math.trunc(number) || 0;
  const cell = new ARRAY_OF[type](1);
  return (number) => {
    cell[0] = number;
    return cell[0];
  };
}

function fold(op: string, inputs: Value[], type: ElementType, shape: Dim[]): Dim[] | undefined {
  const work = FOLDS[op];
  const result = work && roomFor(type, shape, inputs);
  if (!work || !result) return undefined;
  const narrow = narrowing(type);
  const [first, second, third] = inputs.map(({ shape: own, elements = [] }) => {
    const next = walker(shape, broadcastStrides(own, shape.length));
    return () => elements[next()] as Dim;
  });
  for (let i = 0; i < result.length; i++) {
    const [a, b, c] = [first?.() ?? 0, second?.() ?? 0, third?.() ?? 0];
    const isPlain = isKnown(a) && isKnown(b) && isKnown(c);
    result[i] = isPlain ? narrow(Number(work(a, b, c))) : type === 'bool' ? unknown() : foldFree(op, [a, b, c]);
  }
  return result;
}

/** An operator that broadcasts its operands, which are of one type. So is its result, unless `type` is given. */
export function apply(op: string, operands: Operand[], attributes: Attributes = {}, type?: ElementType): Value {
  const typed = operands.slice(op === 'Where' ? 1 : 0).filter((each) => typeof each !== 'number');
  const own = typed[0]?.type ?? 'float32';
  if (typed.some((each) => each.type !== own)) invalid(`it mixes ${typed.map((each) => each.type).join(' and ')}`);
  const inputs = operands.map((each) => (typeof each === 'number' ? scalar(own, each) : each));
  const shape = broadcastShapes(inputs.map((input) => input.shape));
  const elements = attributes.fmod ? undefined : fold(op, inputs, type ?? own, shape);
  return emit(op, inputs, attributes, { type: type ?? own, shape, elements });
}

export const add = (a: Operand, b: Operand): Value => apply('Add', [a, b]);
export const subtract = (a: Operand, b: Operand): Value => apply('Sub', [a, b]);
export const multiply = (a: Operand, b: Operand): Value => apply('Mul', [a, b]);
export const divide = (a: Operand, b: Operand): Value => apply('Div', [a, b]);
export const compare = (op: string, a: Operand, b: Operand): Value => apply(op, [a, b], {}, 'bool');
export const where = (condition: Value, a: Operand, b: Operand): Value => apply('Where', [condition, a, b]);

export function clip(x: Value, least: number, most: number): Value {
  if (isConstant(x) || !isFloat(x.type)) return apply('Min', [apply('Max', [x, least]), most]);
  return emit('Clip', [x, scalar(x.type, least), scalar(x.type, most)]);
}

export function cast(x: Value, type: ElementType): Value {
  return x.type === type ? x : apply('Cast', [x], { to: ONNX_TYPES[type] }, type);
}
