import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Budget, type Constant, invalid, show, type Value } from '@inferloom/graph/build';
import { type StoredType, widthOf } from '@inferloom/graph/tensor/bytes';
import { allocateNumbers } from '@inferloom/graph/tensor/cast';
import { words } from '../tables';
import { computedType, type Numeric, storedType } from '../tensorflow/types';
import type { Tensor } from './document';
import { scatter } from './sparse';

/** By their numbers. */
const TYPES = words(`float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 complex128 uint64
  resource variant uint32 uint16 INT4 bfloat16 INT2 UINT4 FLOAT8_E4M3FN FLOAT8_E5M2`);

const typeName = ({ typeCode }: Tensor): string => TYPES[typeCode] ?? `number ${typeCode}`;
const storedTypeOf = (tensor: Tensor): StoredType => storedType(typeName(tensor));

/** 16-bit floats are computed as float32. */
export const typeOf = (tensor: Tensor): Numeric => computedType(typeName(tensor));

/** The elements of a tensor that no operator gives, as they are stored. */
export function readConstant(tensor: Tensor, budget: Budget): Value {
  const { name, shape, bytes, sparsity, isState } = tensor;
  const [stored, type] = [storedTypeOf(tensor), typeOf(tensor)];
  const [size, length] = [sizeOf(shape), bytes.length / widthOf(stored)];
  if (length === 0 && size > 0 && !sparsity && !isState) invalid(`nothing gives "${name}"`);
  if (sparsity ? !Number.isInteger(length) : length > 0 && length !== size)
    invalid(`"${name}" has ${bytes.length} bytes for ${stored} ${show(shape)}`);
  // Before the memory is taken, since the file does not hold the zeros of a sparse tensor or a state.
  budget.spend([], [g.constant(type, shape, [])]);
  if (!sparsity && length === size) return g.storedConstant(stored, shape, bytes);
  const dense = allocateNumbers(type, size);
  if (sparsity) scatter(sparsity, shape, (g.storedConstant(stored, [length], bytes) as Constant).data, dense);
  return g.constant(type, shape, dense);
}
