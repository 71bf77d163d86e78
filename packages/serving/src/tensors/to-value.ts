// How a tensor from the network becomes a value of each kind.

import type { Kind, Tensor } from '@inferloom/core';
import { castTensor, describeKind, describeTensor, failure, itemKind, mapParts, unstack } from '@inferloom/core';
import { checkItems, overLimit } from '@inferloom/runtime/hosting/limits';
import { readJson } from '../http/body';
import type { Limits } from '../limits';
import { badRequest } from '../status';
import { partReader, readImage } from './json-parts';
import { toBytes, type WireTensor } from './raw';

export function toValue(tensor: WireTensor, kind: Kind, limits: Limits): unknown {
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
      const scalars = toScalars(tensor, item ?? kind, limits);
      return item ? scalars : only(scalars);
    }
  }
  if (tensor.type !== 'string') throw mismatch(tensor, kind, 'Send it as one string of JSON.');
  return mapParts(readJson(toBytes(only(tensor.data)), limits), kind, partReader(limits));
}

const mismatch = (tensor: WireTensor, kind: Kind, remedy: string): Error =>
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

function toScalars(tensor: WireTensor, kind: Kind, { maxValues }: Limits): unknown[] {
  if (tensor.data.length > maxValues) throw overLimit(`There are over ${maxValues} values.`, '--max-values');
  if (kind === 'string') return castTensor(decoded(tensor), 'string').data;
  if (kind === 'boolean') return Array.from(castTensor(decoded(tensor), 'bool').data, Boolean);
  const numbers = Array.from(castTensor(decoded(tensor), 'float64').data);
  if (!tensor.type.endsWith('int64') || numbers.every(Number.isSafeInteger)) return numbers;
  const remedy = 'Declare the input as a tensor.';
  throw failure('tensor-mismatch', `A number cannot hold this ${tensor.type} exactly.`, remedy);
}

/** Files, or pixels with their channels last. */
function toImages(tensor: WireTensor, limits: Limits): unknown[] {
  if (tensor.type === 'string') {
    checkItems(tensor.data.length, limits);
    return tensor.data.map(readImage);
  }
  const { type, shape, data } = tensor;
  const [channels, width, height, count = 1] = shape.toReversed();
  if (type !== 'uint8' || ![3, 4].includes(shape.length) || ![1, 3, 4].includes(channels as number))
    throw mismatch(tensor, 'image', 'Send encoded files as strings, or uint8 [height,width,3] in RGB.');
  checkItems(count, limits);
  const size = data.length / count;
  return Array.from({ length: count }, (_, i) => ({ width, height, data: data.subarray(i * size, (i + 1) * size) }));
}
