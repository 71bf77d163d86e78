import type { ElementType, ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Named, unsupported, type Value, within } from '@inferloom/graph/build';
import { reshaped, type Shape } from '../shapes';
import { XmlAttributes } from './attributes';
import { storedType, typeNamed } from './constants';
import { type Layer, type LayerPort, type Net, splitNames } from './document';

/** An input or output of the model. */
export interface Endpoint extends Named {
  layer: Layer;
}

/** OpenVINO reports the first of a tensor's names in byte order. */
function naming(names: string[], fallback: string, port: LayerPort | undefined): Omit<Named, 'value'> {
  const [name = fallback, ...aliases] = [...new Set(names)].sort();
  return { name, ...(aliases.length > 0 && { aliases }), layout: port?.layout };
}

/** A dimension is a number, `?`, -1 or a range such as `1..8`. `...` is any rank. */
function parseShape(text: string): Shape | undefined {
  if (text === '...') return undefined;
  return (text ? text.split(',') : []).map((dim) => {
    if (/^\s*(\?|-1|\d*\.\.\d*)\s*$/.test(dim)) return null;
    return /^\s*\d+\s*$/.test(dim) ? Number(dim) : invalid(`"${text.slice(0, 80)}" is not a shape`);
  });
}

const stateName = (layer: Layer): string => new XmlAttributes(layer.data).text('variable_id');

function declared(layer: Layer, { version }: Net): Omit<Endpoint, 'value'> & { type: ElementType; shape?: Shape } {
  const [port] = layer.outputs;
  const attributes = new XmlAttributes(layer.data);
  if (layer.type === 'ReadValue') {
    const shape = port?.dims.map((length) => (length < 0 ? null : length));
    return { layer, name: stateName(layer), type: typeNamed(attributes, 'variable_type', 'f32'), shape };
  }
  const isHalf = version > 10 && storedType(attributes, 'element_type') === 'f16';
  return {
    layer,
    ...naming([...(port?.names ?? []), ...(version === 10 ? [layer.name] : [])], layer.name, port),
    type: isHalf ? 'float16' : typeNamed(attributes, 'element_type'),
    shape: parseShape(attributes.text('shape')),
  };
}

/** A state becomes an input named after its variable, so that the model itself remembers nothing. */
export function readInputs(net: Net, options: ReadOptions): Endpoint[] {
  const layers = net.layers.filter(({ type }) => type === 'Parameter' || type === 'ReadValue');
  const inputs = layers.map((layer) => within(`the input "${layer.name}"`, () => declared(layer, net)));
  const shapes = reshaped(inputs, options.shapes);
  return inputs.map(({ type, shape: _, ...end }, index) => {
    const shape = shapes[index] ?? unsupported(`the input "${end.name}", of any rank unless "shapes" gives one,`);
    const isImage = options.anySize === true && shape.length === 4 && shape[1] === 3;
    const lengths = shape.map((length, axis) => (isImage && axis > 1 ? null : length));
    return { ...end, value: g.placeholder(type, lengths) };
  });
}

/** Halves are computed as floats. */
export const widened = (value: Value): Value => (value.type === 'float16' ? g.cast(value, 'float32') : value);

/** Version 10 has only two types of output. */
function legacyType(type: ElementType): ElementType {
  return /int(32|64)/.test(type) ? 'int32' : 'float32';
}

export function readOutputs({ version, layers }: Net, results: Map<Layer, Value>, inputs: Endpoint[]): Endpoint[] {
  const taken = new Map(inputs.map(({ name, layer }) => [name, layer.outputs[0]]));
  if (taken.size < inputs.length) invalid('two inputs have the same name');
  const given = new Set<string>();
  const outputs = layers.flatMap((layer): Endpoint | [] => {
    const [value, source] = [results.get(layer), layer.sources[0]];
    if (!value || !source) return [];
    const port = source.layer.outputs[source.index];
    const legacyName = source.layer.name + (source.layer.outputs.length > 1 ? `.${source.index}` : '');
    const own = splitNames(layer.element.attributes.output_names);
    const names = version === 10 ? [...(port?.names ?? []), legacyName] : own.length > 0 ? own : (port?.names ?? []);
    const end = layer.type === 'Assign' ? { name: `${stateName(layer)}_next` } : naming(names, legacyName, port);
    if ((taken.get(end.name) ?? port) !== port) invalid(`two tensors are named "${end.name}"`);
    taken.set(end.name, port);
    if (given.has(end.name)) return [];
    given.add(end.name);
    const passed = inputs.find(({ name }) => name === end.name);
    if (passed) return { ...end, layer, value: passed.value };
    if (version === 10) return { ...end, layer, value: g.cast(value, legacyType(value.type)) };
    return { ...end, layer, value: port?.isHalf ? g.cast(value, 'float16') : value };
  });
  return outputs.length > 0 ? outputs : invalid('it has no Result layer');
}
