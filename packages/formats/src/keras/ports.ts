import { failure, isRecord, type ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Named, unknown, type Value, within } from '@inferloom/graph/build';
import { reshaped, type Shape } from '../shapes';
import { isModel, type Layer } from './config';
import { endpointsOf } from './functional';
import { typeNamed } from './layers/call';

interface Declared {
  name: string;
  dtype: unknown;
  shape: unknown;
}

/** A dict's keys name its tensors. Otherwise their layers do. */
function namesOf(model: Layer, side: 'input' | 'output'): string[] {
  const [given, ends] = [model.options[`${side}_layers`], endpointsOf(model, side)];
  const keys = isRecord(given) ? Object.keys(given).sort() : [];
  return keys.length === ends.length ? keys : ends.map(({ layer }) => layer);
}

function declaredBy({ name, options }: Layer): Declared {
  return { name, dtype: options.dtype ?? undefined, shape: options.batch_shape ?? options.batch_input_shape };
}

/** Keras 2 saves no lengths for a model that starts with an adapted Normalization, whose means have them. */
function withAdapted(input: Declared, reader?: Layer): Declared {
  const { shape } = input;
  if (reader?.type !== 'Normalization' || !Array.isArray(shape)) return input;
  const axes = [reader.options.axis ?? []].flat().map((axis) => (Number(axis) + shape.length) % shape.length);
  axes.sort((a, b) => a - b);
  const means = reader.weights[0]?.shape ?? [];
  return { ...input, shape: shape.map((length, axis) => length ?? means[axes.indexOf(axis)] ?? null) };
}

function declaredInputs(model: Layer): Declared[] {
  if (model.type === 'Functional') {
    const [layers, names] = [new Map(model.children.map((layer) => [layer.name, layer])), namesOf(model, 'input')];
    return endpointsOf(model, 'input').map(({ layer }, at) => ({
      ...declaredBy(layers.get(layer) ?? invalid(`there is no layer "${layer}"`)),
      name: names[at] as string,
    }));
  }
  const [first = invalid('it has no layers'), second] = model.children;
  if (first.type === 'InputLayer') return [withAdapted(declaredBy(first), second)];
  const [inner] = isModel(first) ? declaredInputs(first) : [declaredBy(first)];
  const { dtype, shape = model.options.build_input_shape } = inner as Declared;
  return [withAdapted({ name: `${first.name}_input`, dtype, shape }, first)];
}

function batchShape(shape: unknown): Shape | undefined {
  if (shape === undefined || shape === null) return undefined;
  const isShape =
    Array.isArray(shape) && shape.length > 0 && shape.every((each) => each === null || Number.isInteger(each));
  // Keras records the batch that a model was first given, and then takes any.
  return isShape ? [null, ...shape.slice(1)] : invalid('its shape is wrong');
}

export function readInputs(model: Layer, { shapes: given }: ReadOptions): Named[] {
  const inputs = declaredInputs(model).map(({ name, dtype, shape }) =>
    within(`the input "${name}"`, () => ({ name, type: typeNamed(dtype), shape: batchShape(shape) })),
  );
  if (new Set(inputs.map(({ name }) => name)).size < inputs.length) invalid('two inputs have one name');
  const [shapes, batch] = [reshaped(inputs, given), unknown()];
  return inputs.map(({ name, type }, index) => {
    const shape = shapes[index];
    if (!shape)
      throw failure('unsupported-model', `the shape of the input "${name}" was not saved.`, 'Give it under "shapes".');
    return { name, value: g.placeholder(type, shape, batch) };
  });
}

/** As in Keras, a name that is taken gains a number. */
export function nameOutputs(model: Layer, values: Value[], inputs: Named[]): Named[] {
  const stems = model.type === 'Functional' ? namesOf(model, 'output') : values.map(() => model.children.at(-1)?.name);
  const taken = new Set(inputs.map(({ name }) => name));
  const numbers = new Map<string, number>();
  return values.map((value, index) => {
    const stem = stems[index] || 'output';
    let name = stem;
    while (taken.has(name)) {
      numbers.set(stem, (numbers.get(stem) ?? 0) + 1);
      name = `${stem}_${numbers.get(stem)}`;
    }
    taken.add(name);
    return { name, value };
  });
}
