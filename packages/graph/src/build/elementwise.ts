import type { ElementType } from '@inferloom/core';
import { ONNX_TYPES } from '../element-types';
import { invalid } from '../errors';
import type { Attributes } from '../graph';
import { isFloat } from '../tensor/cast';
import { emit, scalar, type Value } from './value';

/** A number takes the type of the tensor beside it. */
export type Operand = Value | number;

/** An operator that broadcasts its operands, which must be of one type. */
export function apply(op: string, operands: Operand[], attributes?: Attributes): Value {
  const typed = operands.slice(op === 'Where' ? 1 : 0).filter((each) => typeof each !== 'number');
  const type = typed[0]?.type ?? 'float32';
  if (typed.some((each) => each.type !== type)) invalid(`it mixes ${typed.map((each) => each.type).join(' and ')}`);
  const inputs = operands.map((each) => (typeof each === 'number' ? scalar(type, each) : each));
  return emit(op, inputs, attributes);
}

const unary = (op: string) => (x: Operand) => apply(op, [x]);
const binary = (op: string) => (a: Operand, b: Operand) => apply(op, [a, b]);

export const abs = unary('Abs');
export const exp = unary('Exp');
export const sqrt = unary('Sqrt');
export const tanh = unary('Tanh');
export const sigmoid = unary('Sigmoid');
export const relu = unary('Relu');
export const not = unary('Not');
export const add = binary('Add');
export const subtract = binary('Sub');
export const multiply = binary('Mul');
export const divide = binary('Div');
export const pow = binary('Pow');
export const max = binary('Max');
export const min = binary('Min');
export const and = binary('And');
export const or = binary('Or');
export const equal = binary('Equal');
export const less = binary('Less');
export const lessEqual = binary('LessOrEqual');
export const greater = binary('Greater');
export const greaterEqual = binary('GreaterOrEqual');

export const notEqual = (a: Operand, b: Operand): Value => not(equal(a, b));
export const squared = (x: Value): Value => multiply(x, x);
export const where = (condition: Value, a: Operand, b: Operand): Value => apply('Where', [condition, a, b]);

/** ONNX Runtime has no Clip for most integers. */
export const clip = (x: Value, least: number, most: number): Value =>
  isFloat(x.type) ? apply('Clip', [x, least, most]) : min(max(x, least), most);

export const cast = (x: Value, type: ElementType): Value =>
  x.type === type ? x : emit('Cast', [x], { to: ONNX_TYPES[type] });
