import type { ElementType } from '@inferloom/core';
import { ONNX_TYPES } from '../element-types';
import { invalid } from '../errors';
import type { Attributes } from '../graph';
import { isFloat } from '../tensor/cast';
import type { Value } from './value';
import { emit, scalar } from './value';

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

export const add = (a: Operand, b: Operand): Value => apply('Add', [a, b]);
export const subtract = (a: Operand, b: Operand): Value => apply('Sub', [a, b]);
export const multiply = (a: Operand, b: Operand): Value => apply('Mul', [a, b]);
export const divide = (a: Operand, b: Operand): Value => apply('Div', [a, b]);
export const compare = (op: string, a: Operand, b: Operand): Value => apply(op, [a, b]);
export const where = (condition: Value, a: Operand, b: Operand): Value => apply('Where', [condition, a, b]);

/** ONNX Runtime has no Clip for most integers. */
export const clip = (x: Value, least: number, most: number): Value =>
  isFloat(x.type) ? apply('Clip', [x, least, most]) : apply('Min', [apply('Max', [x, least]), most]);

export const cast = (x: Value, type: ElementType): Value =>
  x.type === type ? x : emit('Cast', [x], { to: ONNX_TYPES[type] });
