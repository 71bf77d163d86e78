import { type ElementType, isRecord } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Dim, invalid, isSameShape, show, unsupported, type Value } from '@inferloom/graph/build';
import type { KerasVersion, Layer } from '../config';
import type { Options } from '../options';

/** A tensor between layers, with the mask that Keras carries beside it: which steps of a sequence are not padding. */
export class KerasTensor {
  constructor(
    readonly value: Value,
    public mask?: Value,
  ) {}
}

/** One call of a layer, as its translator sees it. */
export interface Call {
  layer: Layer;
  savedBy: KerasVersion;
  /** The layer's config, and the call's named arguments. */
  options: Options;
  /** The call's argument at a place, or else under one of the names. */
  argument(place: number, ...names: string[]): unknown;
  /** The tensors in its first argument. */
  inputs: KerasTensor[];
  /** Calls a layer that this one holds. `changes` replace some of its options. */
  run(layer: Layer, inputs: KerasTensor[], changes?: Record<string, unknown>): KerasTensor[];
}

/** A bare value has no mask. */
export type Translator = (call: Call) => Value | KerasTensor | (Value | KerasTensor)[];

/** By the layer's type. */
export type Translators = Record<string, Translator>;

export const kerasTensorOf = (given: unknown): KerasTensor =>
  given instanceof KerasTensor ? given : invalid('a tensor is missing');
export const firstInput = ({ inputs }: Call): Value => kerasTensorOf(inputs[0]).value;
export const floats = ({ value }: KerasTensor): Value => g.cast(value, 'float32');

/** The only input, as floats. */
export function inputOf({ inputs }: Call): Value {
  return inputs.length === 1 ? floats(kerasTensorOf(inputs[0])) : invalid(`it is given ${inputs.length} inputs`);
}

/** Keras 3 writes the masks that it has worked out among the arguments. */
export function maskOf({ options, inputs }: Call, name = 'mask', input = inputs[0]): Value | undefined {
  const [given] = [options.get(name)].flat();
  return given ? g.cast(kerasTensorOf(given).value, 'bool') : input?.mask;
}

/** For a layer of one input that propagates its mask. */
export const keepingMask =
  (work: (x: Value, call: Call) => Value): Translator =>
  (call) =>
    new KerasTensor(work(inputOf(call), call), call.inputs[0]?.mask);

export function weightOf({ layer }: Call, index: number, shape?: Dim[]): Value {
  const weight = layer.weights.at(index) ?? invalid('a weight is missing');
  const fits = !shape || isSameShape(weight.shape, shape);
  return fits ? weight : invalid(`a weight of ${show(weight.shape)} should be ${show(shape)}`);
}

export const isChannelsFirst = ({ options }: Call): boolean =>
  options.choice('data_format', ['channels_last', 'channels_first']) === 'channels_first';

/** The 2 of `Conv2D`. */
export const spatialRank = ({ layer }: Call): number => Number(/(\d)D/.exec(layer.type)?.[1] ?? 2);

/** Does work on the input as [batch, channels, ...], and gives the result in the layer's own layout. */
export function withChannelsFirst(call: Call, work: (planes: Value) => Value): Value {
  return g.inChannelsFirst(g.ofRank(inputOf(call), spatialRank(call) + 2), work, isChannelsFirst(call));
}

/** Every float is computed as float32. A dtype is a name, or a policy that has one. */
export function typeNamed(dtype: unknown = 'float32'): ElementType {
  const name = String(isRecord(dtype) && isRecord(dtype.config) ? dtype.config.name : dtype);
  if (/^(mixed_)?b?float(16|32|64)$/.test(name)) return 'float32';
  return /^(u?int(8|16|32|64)|bool)$/.test(name)
    ? (name as ElementType)
    : unsupported(`the dtype "${name.slice(0, 80)}"`);
}
