import { isKnown, show } from '../../graph/dims';
import { invalid, unsupported } from '../../graph/problems';
import { dimsIn, isConstant, type Value } from '../../graph/value';
import type { Attributes } from '../attributes';
import type { Layer } from '../document';

/** One layer, as its translator sees it. */
export interface Operands {
  layer: Layer;
  /** The number of its operation set. */
  opset: number;
  attributes: Attributes;
  inputs: Value[];
  /** A required input. */
  input(index?: number): Value;
  /** Translates a body, given the values of its Parameter layers, and gives those of its Result layers. */
  run(body: Layer[], parameters: Map<Layer, Value>): Map<Layer, Value>;
}

/** Gives a value for each of the layer's outputs. */
export type Translator = (operands: Operands) => Value | Value[];

/** By the layer's type. */
export type Translators = Record<string, Translator>;

/** Axes, orders and the like, which ONNX wants at load. */
export function numbersIn(value: Value, what: string): number[] {
  const dims = isConstant(value) || value.elements ? dimsIn(value) : undefined;
  return dims?.every(isKnown) ? dims : unsupported(`${what} that only a run settles`);
}

export function numberIn(value: Value, what: string): number {
  return numbersIn(value, what)[0] ?? invalid(`${what} is empty`);
}

export function lengthOf({ shape }: Value, axis: number): number {
  const length = shape.at(axis) ?? invalid(`${show(shape)} has no axis ${axis}`);
  return isKnown(length) ? length : unsupported(`a free length on axis ${axis} of ${show(shape)}`);
}

export function ofRank(value: Value, least: number, most = least): Value {
  const { shape } = value;
  return shape.length >= least && shape.length <= most ? value : invalid(`${show(shape)} has the wrong rank`);
}
