import * as g from '@inferloom/graph/build';
import { invalid, isFloat, type Value } from '@inferloom/graph/build';
import type { LayerInputs } from '../../layer-inputs';
import { forOperators } from '../../tables';
import type { Settings } from '../../tensorflow/attributes';
import { translateOperator } from '../../tensorflow/operators/all';
import type { Operation } from '../document';

/** The node's scalar, if it has one, is the last input. */
export interface Operands extends Operation, LayerInputs {
  x: Value;
}

export type Operator = (operands: Operands) => Value | Value[];
export type Operators = Record<string, Operator>;

export const asTensorFlow = (op: string, inputs: Value[], settings?: Settings): Value =>
  translateOperator(op, inputs, settings)[0] as Value;

export const integerAt = ({ integers }: Operands, index: number): number =>
  integers[index] ?? invalid(`it has no integer argument ${index}`);

/** Most operators take a list either as an input or as their integer arguments. */
export const listAt = ({ inputs, integers: own }: Operands, index: number): Value => inputs[index] ?? g.integers(own);
export const axesAt = (operands: Operands, index: number): number[] =>
  g.numbersIn(listAt(operands, index), 'a list of axes');

/** ND4J computes in the wider of two types. */
export function promoted(inputs: Value[]): Value[] {
  if (inputs.every(({ type }) => type === inputs[0]?.type)) return inputs;
  const type = inputs.some((each) => isFloat(each.type)) ? 'float32' : 'int64';
  return inputs.map((each) => g.cast(each, type));
}

/** Operators that are TensorFlow's, listed as for `forOperators`, once `inputsOf` has arranged their inputs. */
export const likeTensorFlow = (list: string, inputsOf: (operands: Operands) => Value[]): Operators =>
  forOperators(list, (op) => (operands: Operands) => asTensorFlow(op, inputsOf(operands)));
