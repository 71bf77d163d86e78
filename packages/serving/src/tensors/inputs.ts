// How a tensor from the network becomes an input of each kind.

import {
  type BaseKind,
  castTensor,
  describeKind,
  describeTensor,
  type Fields,
  failure,
  fieldsOf,
  type InferloomError,
  isRecord,
  itemKind,
  type Kind,
  mapParts,
  type Tensor,
  type TensorSpec,
  type TensorSpecs,
  unstack,
} from '@inferloom/core';
import { checkItems, itemCounter, overLimit, tensorCounter } from '@inferloom/runtime/hosting/limits';
import { imageFile, readJson } from '../http/body';
import type { Limits } from '../limits';
import { badRequest } from '../status';
import { type Strings, toBytes, type WireTensor } from './raw';

export interface Input extends TensorSpec {
  name: string;
  aliases?: string[];
  /** The name under which the pipeline or the model takes this tensor, and its value there. */
  read(tensor: WireTensor, limits: Limits): Promise<[key: string, value: unknown]>;
}

const SPECS: Partial<Record<Kind & string, TensorSpec>> = {
  image: { type: 'string', shape: [1] },
  'image[]': { type: 'string', shape: [null] },
  tensor: { type: 'float32' },
  'tensor[]': { type: 'float32' },
  vector: { type: 'float32', shape: [null] },
  'vector[]': { type: 'float32', shape: [null, null] },
  number: { type: 'float64', shape: [1] },
  'number[]': { type: 'float64', shape: [null] },
  boolean: { type: 'bool', shape: [1] },
  'boolean[]': { type: 'bool', shape: [null] },
  string: { type: 'string', shape: [1] },
  'string[]': { type: 'string', shape: [null] },
};
const ONE_JSON: TensorSpec = { type: 'string', shape: [1] };

/** `['number']` is another way to write `'number[]'`. */
const nameOf = (kind: Kind): Kind & string =>
  (Array.isArray(kind) && typeof kind[0] === 'string' ? `${kind[0]}[]` : kind) as Kind & string;

/**
 * A pipeline's inputs. An optional tensor `x` beside an optional `x_images` is one input, which takes a tensor or
 * encoded files. Configs translated from other servers declare their inputs so.
 */
export function inputsOf(kinds: Fields, specs: TensorSpecs): Input[] {
  const fields = fieldsOf(kinds);
  const has = (wanted: string, kind: Kind): boolean => kinds[`${wanted}?`] === kind;
  const takesFiles = (name: string): boolean => has(name, 'tensor') && has(`${name}_images`, 'image[]');
  return fields
    .filter(({ name }) => !/_images?$/.test(name) || !takesFiles(name.replace(/_images?$/, '')))
    .map(({ name, kind }) => {
      const spec = specs[name] ?? (typeof nameOf(kind) === 'string' ? SPECS[nameOf(kind)] : undefined) ?? ONE_JSON;
      return inputFor(name, spec, { key: name, kind, filesKey: takesFiles(name) ? `${name}_images` : undefined });
    });
}

/** With `filesKey`, strings are encoded images, and go to that input in place of `key`. */
export function inputFor(
  name: string,
  spec: TensorSpec,
  { key, kind, filesKey }: { key: string; kind: Kind; filesKey?: string },
): Input {
  return {
    name,
    type: spec.type,
    shape: spec.shape,
    read: async (tensor, limits) =>
      filesKey && tensor.type === 'string'
        ? [filesKey, toImages(tensor, limits)]
        : [key, await toValue(tensor, kind, limits)],
  };
}

function toValue(tensor: WireTensor, kind: Kind, limits: Limits): unknown {
  const item = itemKind(kind);
  const only = <T>(items: T[]): T => {
    if (items.length === 1) return items[0] as T;
    throw mismatch(tensor, kind, 'Send exactly one, and a request for each of the others.');
  };
  switch (item ?? kind) {
    case 'image':
      return item ? toImages(tensor, limits) : only(toImages(tensor, limits));
    case 'tensor':
      return item ? split(decoded(tensor), limits) : decoded(tensor);
    case 'vector': {
      const floats = castTensor(decoded(tensor), 'float32');
      return item ? split(floats, limits).map(({ data }) => data) : floats.data;
    }
    case 'number':
    case 'boolean':
    case 'string': {
      const scalars = toScalars(tensor, (item ?? kind) as BaseKind, limits);
      return item ? scalars : only(scalars);
    }
  }
  if (tensor.type !== 'string') throw mismatch(tensor, kind, 'Send it as one string of JSON.');
  const [countTensor, countItem] = [tensorCounter(limits), itemCounter(limits)];
  return mapParts(readJson(toBytes(only(tensor.data)), limits), kind, (part, base) => {
    const isTensor = base === 'tensor' || base === 'vector';
    if (isTensor && isRecord(part) && Array.isArray(part.shape)) countTensor(part.shape.map(Number), 8);
    if (base === 'image') countItem();
    return base === 'image' && typeof part === 'string' ? toFile(part) : part;
  });
}

const mismatch = (tensor: WireTensor, kind: Kind, remedy: string): InferloomError =>
  badRequest(`It takes ${describeKind(kind)}, but got ${describeTensor(tensor)}.`, remedy);

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function decoded(tensor: WireTensor): Tensor {
  if (tensor.type !== 'string') return tensor;
  try {
    return { ...tensor, data: tensor.data.map((each) => (typeof each === 'string' ? each : decoder.decode(each))) };
  } catch (thrown) {
    const remedy = 'Send text in UTF-8. Only an input that is a picture takes a file.';
    throw badRequest('These bytes are not text.', remedy, thrown);
  }
}

function split(tensor: Tensor, limits: Limits): Tensor[] {
  checkItems(tensor.shape[0] ?? 0, limits);
  return unstack(tensor);
}

function toScalars(tensor: WireTensor, kind: BaseKind, { maxValues }: Limits): unknown[] {
  if (tensor.data.length > maxValues) throw overLimit(`There are over ${maxValues} values.`, '--max-values');
  if (kind === 'string') return castTensor(decoded(tensor), 'string').data;
  if (kind === 'boolean') return Array.from(castTensor(decoded(tensor), 'bool').data, Boolean);
  const numbers = Array.from(castTensor(decoded(tensor), 'float64').data);
  if (!tensor.type.endsWith('int64') || numbers.every(Number.isSafeInteger)) return numbers;
  throw failure(
    'tensor-mismatch',
    `A number cannot hold this ${tensor.type} exactly.`,
    'Declare the input as a tensor.',
  );
}

/** Files, or pixels with their channels last. */
function toImages(tensor: WireTensor, limits: Limits): unknown[] {
  if (tensor.type === 'string') {
    checkItems(tensor.data.length, limits);
    return tensor.data.map(toFile);
  }
  const { type, shape, data } = tensor;
  const [channels, width, height, count = 1] = shape.toReversed();
  if (type !== 'uint8' || ![3, 4].includes(shape.length) || ![1, 3, 4].includes(channels as number))
    throw mismatch(tensor, 'image', 'Send encoded files as strings, or uint8 [height,width,3] in RGB.');
  checkItems(count, limits);
  const size = data.length / count;
  return Array.from({ length: count }, (_, i) => ({ width, height, data: data.subarray(i * size, (i + 1) * size) }));
}

/** A string can only have come from JSON. */
const toFile = (element: Strings['data'][number]): Uint8Array =>
  typeof element === 'string' ? imageFile(element) : element;
