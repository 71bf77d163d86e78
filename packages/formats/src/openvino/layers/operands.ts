import type { Value } from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';
import type { LayerInputs } from '../../layer-inputs';
import type { Layer } from '../document';

/** One layer, as its translator sees it. */
export interface Operands extends LayerInputs {
  layer: Layer;
  /** The number of its operation set. */
  opset: number;
  attributes: Attributes;
  /** Translates a body, given the values of its Parameter layers, and gives those of its Result layers. */
  run(body: Layer[], parameters: Map<Layer, Value>): Map<Layer, Value>;
}

/** Gives a value for each of the layer's outputs. */
export type Translator = (operands: Operands) => Value | Value[];

/** By the layer's type. */
export type Translators = Record<string, Translator>;
