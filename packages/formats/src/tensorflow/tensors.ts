import { sizeOf } from '@inferloom/core';
import { expand } from '@inferloom/graph/build/move';
import { exactNumber, storedConstant } from '@inferloom/graph/build/stored';
import type { Value } from '@inferloom/graph/build/value';
import { checkShape, constant, integers, scalar } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { decodeElements, widthOf } from '@inferloom/graph/tensor/bytes';
import type { Shape, Tensor } from './tensorflow_pb';
import { computedType, storedType, typeName } from './types';

/** A tensor whose last element is left to repeat is filled up to this size. */
const MAX_FILLED = 2 ** 24;

export const lengthsIn = (shape: Shape | undefined): number[] => shape?.axes.map(({ length }) => Number(length)) ?? [];

export function tensorFromBytes(name: string, shape: number[], bytes: Uint8Array): Value {
  const stored = storedType(name);
  checkShape(shape);
  if (sizeOf(shape) * widthOf(stored) !== bytes.length) invalid(`${bytes.length} bytes are not ${name} [${shape}]`);
  return storedConstant(stored, shape, bytes);
}

export function readTensor(tensor: Tensor): Value {
  const [stored, shape] = [typeName(tensor.type), lengthsIn(tensor.shape)];
  if (tensor.raw.length > 0) return tensorFromBytes(stored, shape, tensor.raw);
  const type = computedType(stored);
  const { floats, doubles, ints, longs, flags, halves, unsignedInts, unsignedLongs } = tensor;
  // The list of 16-bit floats holds their bits.
  const widened = decodeElements(
    stored === 'float16' ? stored : 'bfloat16',
    new Uint8Array(new Uint16Array(halves).buffer),
  );
  const lists = [floats, doubles, ints, longs, flags, unsignedInts, unsignedLongs, widened];
  const given = Array.from<bigint | number | boolean, number>(lists.find(({ length }) => length) ?? [0], exactNumber);
  const [size, last] = [sizeOf(checkShape(shape) as number[]), given.at(-1) as number];
  if (given.length === size || size === 0) return constant(type, shape, size ? given : []);
  if (given.length === 1) return expand(scalar(type, last), integers(shape));
  if (given.length > size) invalid(`${given.length} elements are too many for [${shape}]`);
  if (size > MAX_FILLED) unsupported(`a constant of [${shape}] that is only partly given`);
  const elements = new Float64Array(size).fill(last);
  elements.set(given);
  return constant(type, shape, elements);
}
