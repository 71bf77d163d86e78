import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { decodeElements, widthOf } from '@inferloom/graph/tensor/bytes';
import type { Shape, Tensor } from './tensorflow_pb';
import { computedType, storedType, typeName } from './types';

/** A tensor whose last element is left to repeat is filled up to this size. */
const MAX_FILLED = 2 ** 24;

export const lengthsIn = (shape: Shape | undefined): number[] => shape?.axes.map(({ length }) => Number(length)) ?? [];

export function tensorFromBytes(name: string, shape: number[], bytes: Uint8Array): Value {
  const stored = storedType(name);
  g.checkShape(shape);
  if (sizeOf(shape) * widthOf(stored) !== bytes.length) invalid(`${bytes.length} bytes are not ${name} [${shape}]`);
  return g.storedConstant(stored, shape, bytes);
}

export function readTensor(tensor: Tensor): Value {
  const [stored, shape] = [typeName(tensor.type), lengthsIn(tensor.shape)];
  if (tensor.raw.length > 0) return tensorFromBytes(stored, shape, tensor.raw);
  const type = computedType(stored);
  const { floats, doubles, ints, longs, flags, halves, unsignedInts, unsignedLongs } = tensor;
  // The list of 16-bit floats holds their bits.
  const bits = new Uint8Array(new Uint16Array(halves).buffer);
  const widened = decodeElements(stored === 'float16' ? stored : 'bfloat16', bits);
  const lists = [floats, doubles, ints, longs, flags, unsignedInts, unsignedLongs, widened];
  const given = Array.from<bigint | number | boolean, number>(lists.find(({ length }) => length) ?? [0], g.exactNumber);
  const [size, last] = [sizeOf(g.checkShape(shape) as number[]), given.at(-1) as number];
  if (given.length === size || size === 0) return g.constant(type, shape, size ? given : []);
  if (given.length === 1) return g.expand(g.scalar(type, last), g.integers(shape));
  if (given.length > size) invalid(`${given.length} elements are too many for [${shape}]`);
  if (size > MAX_FILLED) unsupported(`a constant of [${shape}] that is only partly given`);
  const elements = new Float64Array(size).fill(last);
  elements.set(given);
  return g.constant(type, shape, elements);
}
