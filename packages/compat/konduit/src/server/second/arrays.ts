// Tensors as JSON and protobuf both carry them: a type, a shape and little-endian bytes.

import { type ElementType, quoted, type Tensor } from '@inferloom/core';
import { decodeElements } from '@inferloom/graph/tensor/bytes';
import { badRequest, fromRaw, toRaw } from '@inferloom/serving';
import type { InputReader } from '../input-reader';

/** In the order of the protobuf's enum. UTF8 comes last, and Konduit has no layout for it. */
export const ARRAY_TYPES = [
  'DOUBLE',
  'FLOAT',
  'FLOAT16',
  'BFLOAT16',
  'INT64',
  'INT32',
  'INT16',
  'INT8',
  'UINT64',
  'UINT32',
  'UINT16',
  'UINT8',
  'BOOL',
];

const OURS: Record<string, ElementType> = { DOUBLE: 'float64', FLOAT: 'float32', BFLOAT16: 'float32' };
const THEIRS: Partial<Record<ElementType, string>> = { float64: 'DOUBLE', float32: 'FLOAT' };

export function readArray(name: unknown, shape: number[], bytes: Uint8Array, input: InputReader): Tensor {
  if (typeof name !== 'string' || !ARRAY_TYPES.includes(name))
    throw badRequest("The array's type is not known.", `The types are ${quoted(ARRAY_TYPES)}.`);
  const type = OURS[name] ?? (name.toLowerCase() as ElementType);
  input.count({ type, shape });
  // A copy, since the worker would be sent all of the body with each view of it.
  const own = new Uint8Array(bytes);
  if (name !== 'BFLOAT16') return fromRaw(type, shape, own) as Tensor;
  // Read as integers first, which checks their number.
  fromRaw('uint16', shape, own);
  return { type, shape, data: decodeElements('bfloat16', own) };
}

export const writeArray = (tensor: Tensor): { name: string; bytes: Uint8Array } => ({
  name: THEIRS[tensor.type] ?? tensor.type.toUpperCase(),
  bytes: toRaw(tensor),
});
