import { cast } from '@inferloom/graph/build/elementwise';
import { numbersIn } from '@inferloom/graph/build/known';
import type { Value } from '@inferloom/graph/build/value';
import { integers } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import { isFloat } from '@inferloom/graph/tensor/cast';
import type { Settings } from '../../tensorflow/attributes';
import { translateOperator } from '../../tensorflow/operators/all';
import type { Operation } from '../document';

export interface Operands extends Operation {
  x: Value;
  /** With the node's scalar last, if it has one. */
  inputs: Value[];
  input(index: number): Value;
}

export type Operator = (operands: Operands) => Value | Value[];
export type Operators = Record<string, Operator>;

export const asTensorFlow = (op: string, inputs: Value[], settings?: Settings): Value =>
  translateOperator(op, inputs, settings)[0] as Value;

export const integerAt = ({ integers }: Operands, index: number): number =>
  integers[index] ?? invalid(`it has no integer argument ${index}`);

/** Most operators take a list either as an input or as their integer arguments. */
export const listAt = ({ inputs, integers: own }: Operands, index: number): Value => inputs[index] ?? integers(own);
export const axesAt = (operands: Operands, index: number): number[] =>
  numbersIn(listAt(operands, index), 'a list of axes');

/** ND4J computes in the wider of two types. */
export function promoted(inputs: Value[]): Value[] {
  if (inputs.every(({ type }) => type === inputs[0]?.type)) return inputs;
  const type = inputs.some((each) => isFloat(each.type)) ? 'float32' : 'int64';
  return inputs.map((each) => cast(each, type));
}

/** Builds a table from words such as `abs` or `subtract=Sub`. With no `=`, the operator is the name with a capital. */
export function tableOf(words: string, operator: (op: string) => Operator): Operators {
  const pairs = words.split(/\s+/).map((word) => word.split('=') as [string, string?]);
  return Object.fromEntries(
    pairs.map(([name, op = name.replace(/^./, (first) => first.toUpperCase())]) => [name, operator(op)]),
  );
}
