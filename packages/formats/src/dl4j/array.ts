import { sizeOf, type Tensor } from '@inferloom/core';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { decodedType, decodeElements, type StoredType, widthOf } from '@inferloom/graph/tensor/bytes';
import { fromColumnMajor } from '@inferloom/graph/tensor/rearrange';
import { entryOf } from '../tables';

/** The element types of ND4J. */
const STORED: Record<string, StoredType> = {
  DOUBLE: 'float64',
  FLOAT: 'float32',
  HALF: 'float16',
  BFLOAT16: 'bfloat16',
  LONG: 'int64',
  INT: 'int32',
  SHORT: 'int16',
  BYTE: 'int8',
  UINT64: 'uint64',
  UINT32: 'uint32',
  UINT16: 'uint16',
  UBYTE: 'uint8',
  BOOL: 'bool',
};

export const storedType = (name: string): StoredType =>
  entryOf(STORED, name) ?? unsupported(`an array of the type ${name}`);

export const MAX_RANK = 32;
/** A flag of an array with no elements, which may have the rank of a scalar. */
export const EMPTY = 8;
export const [ROW_MAJOR, COLUMN_MAJOR] = [99, 102];

/**
 * Makes a row-major tensor. `header` is ND4J's shape buffer: the rank, the lengths, the strides, flags, one more stride
 * and the order. ND4J copies a view before it writes it, so the order alone says where each element is.
 */
export function readElements(header: number[], stored: StoredType, bytes: Uint8Array, isBigEndian: boolean): Tensor {
  const [rank = -1] = header;
  if (!(rank >= 0 && rank <= MAX_RANK && header.length >= 2 * rank + 4)) invalid('an array has no valid shape');
  const shape = rank === 0 && (header.at(-3) as number) & EMPTY ? [0] : header.slice(1, rank + 1);
  if (!shape.every((length) => Number.isSafeInteger(length) && length >= 0)) invalid(`[${shape}] is not a shape`);
  const needed = sizeOf(shape) * widthOf(stored);
  if (!(needed <= bytes.length)) invalid(`an array of [${shape}] is cut off at ${bytes.length} bytes`);
  const isReordered = header.at(-1) === COLUMN_MAJOR && shape.filter((length) => length > 1).length > 1;
  const data = decodeElements(stored, bytes.subarray(0, needed), { isBigEndian, copy: !isReordered });
  const tensor = { type: decodedType(stored), shape, data };
  return isReordered ? fromColumnMajor(tensor) : tensor;
}
