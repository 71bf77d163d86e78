import { type ElementType, sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, isFloat, type Value } from '@inferloom/graph/build';
import { KerasTensor } from './call';

/** A number, or nested lists of them. */
export function literal(given: unknown, type?: ElementType): Value {
  const shape: number[] = [];
  for (let part = given; Array.isArray(part); part = part[0]) shape.push(part.length);
  const numbers = [given].flat(16);
  const isValid = numbers.every((each) => typeof each === 'number' || typeof each === 'boolean');
  if (!isValid || numbers.length !== sizeOf(shape)) invalid('a number is missing');
  return g.constant(type ?? (numbers.every(Number.isInteger) ? 'int32' : 'float32'), shape, numbers.map(Number));
}

/** An operation's argument, which is a tensor or a literal. */
export const operand = (given: unknown): Value => (given instanceof KerasTensor ? given.value : literal(given));

/** Several operands in one type: floats if any is, else that of the first tensor. */
export function inCommonType(given: unknown[]): Value[] {
  const types = given.map((each) => operand(each).type);
  const type =
    types.find(isFloat) ?? types[given.findIndex((each) => each instanceof KerasTensor)] ?? types[0] ?? 'float32';
  return given.map((each) => (each instanceof KerasTensor ? g.cast(each.value, type) : literal(each, type)));
}

/** A shape, of which some lengths may be tensors. */
export function shapeArgument(given: unknown): Value {
  return g.shapeFrom(...[given].flat().map((part) => (part === null ? -1 : operand(part))));
}

export function wholeNumbers(given: unknown): number[] {
  const numbers = [given].flat(2);
  return numbers.every(Number.isSafeInteger)
    ? (numbers as number[])
    : invalid('an axis or a length is not a whole number');
}
