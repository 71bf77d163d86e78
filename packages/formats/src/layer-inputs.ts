// For the formats whose layers take a plain list of tensors.

import * as g from '@inferloom/graph/build';
import { invalid, type Value } from '@inferloom/graph/build';

export interface LayerInputs {
  inputs: Value[];
  /** A required input, by default the first. */
  input(index?: number): Value;
}

export function layerInputs(inputs: Value[]): LayerInputs {
  return { inputs, input: (index = 0) => inputs[index] ?? invalid(`it has no input ${index}`) };
}

export const axisAt = ({ input }: LayerInputs, index: number): number => g.numberIn(input(index), 'an axis');
export const axesAt = ({ input }: LayerInputs, index: number): number[] => g.numbersIn(input(index), 'a list of axes');

/** A translator that applies a function, or one of ONNX's operators, to its input. */
export function unary(work: string | ((x: Value) => Value)): (given: LayerInputs) => Value {
  return ({ input }) => (typeof work === 'string' ? g.apply(work, [input()]) : work(input()));
}

export function binary(work: (a: Value, b: Value) => Value): (given: LayerInputs) => Value {
  return ({ input }) => work(input(0), input(1));
}
