import { numberIn, numbersIn } from '@inferloom/graph/build/known';
import type { Value } from '@inferloom/graph/build/value';
import { isConstant } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import type { Dim } from '@inferloom/graph/ops/dims';
import { isSameShape, mayEqual, show } from '@inferloom/graph/ops/dims';
import type { Attributes } from '../attributes';

export interface Operands {
  inputs: Value[];
  input(index?: number): Value;
  attributes: Attributes;
}

export type Operator = (operands: Operands) => Value | Value[];
export type Operators = Record<string, Operator>;

/** Gives one translator several names. */
export const named = (names: string, operator: Operator): Operators =>
  Object.fromEntries(names.split(' ').map((name) => [name, operator]));

export const axisAt = ({ input }: Operands, index: number): number => numberIn(input(index), 'an axis');
export const axesAt = ({ input }: Operands, index: number): number[] => numbersIn(input(index), 'a list of axes');

/** The one number that a tensor is known to hold throughout. */
export function fillOf(x: Value): number | undefined {
  if (x.node?.op === 'Expand') return fillOf(x.node.inputs[0] as Value);
  if (!isConstant(x)) return undefined;
  const elements = x.data;
  for (let i = 1; i < elements.length; i++) if (elements[i] !== elements[0]) return undefined;
  return elements[0];
}

/** Tells the tracking of shapes what it could not see: `made` has this shape. */
export function refineShape(made: Value, shape: Dim[]): Value {
  if (shape.length !== made.shape.length || !shape.every((dim, axis) => mayEqual(dim, made.shape[axis])))
    invalid(`${show(made.shape)} is not ${show(shape)}`);
  if (made.node && !made.data && !isSameShape(made.shape, shape))
    made.shape = made.shape.map((dim, axis) => (typeof dim === 'number' ? dim : (shape[axis] as Dim)));
  return made;
}
