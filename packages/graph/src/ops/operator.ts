// What an entry of the operator table is, and how to call one.
import type { ElementType } from '@inferloom/core';
import type { View } from '../tensor/view';
import type { Dim } from './dims';

export interface TensorType {
  type: ElementType;
  shape: Dim[];
}

/** An input as `infer` sees it. A constant has `data`. So may a computed shape, with some elements free. */
export interface Operand extends TensorType {
  data?: ArrayLike<Dim>;
}

/** An input or output of `evaluate`. It is an `Operand` too. */
export interface Evaluated extends View {
  type: ElementType;
}

/** An optional input that is left out is `undefined`. */
export type Inputs<Input> = [Input, ...(Input | undefined)[]];

/** One output of one node. */
export interface Call<Attributes = Record<string, unknown>> {
  /** As `attributesOf` gives them. */
  attributes: Partial<Attributes>;
  opset: number;
  /** Which of the node's `count` outputs is wanted. */
  index: number;
  count: number;
}

export interface Operator<Attributes = Record<string, unknown>> {
  /**
   * The output's type and shape, where they differ from the first input's. Throws `invalid-model` if the inputs do not
   * fit the operator, and `unsupported-model` if the output's rank depends on what only a run gives.
   */
  infer(inputs: Inputs<Operand>, call: Call<Attributes>): Partial<TensorType>;
  /** The output, for inputs that `infer` has accepted. It may be a view of an input. */
  evaluate?(inputs: Inputs<Evaluated>, call: Call<Attributes>, output: Omit<Evaluated, 'data'>): View;
  /** False for attributes that `evaluate` does not implement. */
  supports?(call: Call<Attributes>): boolean;
  /** Each output element depends only on the same element of each input, after broadcasting. */
  isElementwise?: boolean;
  /** Its work may far exceed the size of its inputs and output, so it is not folded while a graph is built. */
  isCostly?: boolean;
  /** How many of its first inputs it only rearranges. Their elements may be anything, such as free lengths. */
  moves?: number;
}

/** By ONNX name. */
export type Operators = Record<string, Operator>;

/** For an operator whose output has the type and shape of its first input. */
export const sameAsInput: Operator = { infer: () => ({}) };

export const canEvaluate = (operator: Operator | undefined, call: Call): operator is Operator =>
  !!operator?.evaluate && (operator.supports?.(call) ?? true);

export function infer(operator: Operator, inputs: Inputs<Operand>, call: Call): TensorType {
  const { type = inputs[0].type, shape = inputs[0].shape } = operator.infer(inputs, call);
  return { type, shape };
}

/** Checks the inputs and computes the output. The operator must have passed `canEvaluate`. */
export function evaluate(operator: Operator, inputs: Inputs<Evaluated>, call: Call): Evaluated {
  const output = infer(operator, inputs, call) as Evaluated;
  // Naming the fields is much faster than spreading them, and gives every result one hidden class.
  const view = operator.evaluate?.(inputs, call, output) as View;
  return { type: output.type, shape: view.shape, data: view.data, strides: view.strides, offset: view.offset };
}
