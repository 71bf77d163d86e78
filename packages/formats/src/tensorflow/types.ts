import type { ElementType } from '@inferloom/core';
import { unsupported } from '@inferloom/graph/errors';
import type { StoredType } from '@inferloom/graph/tensor/bytes';

/** TensorFlow's element types, by their numbers. */
const TYPES = `invalid float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16
  qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64`.split(/\s+/);
/** Added to the number of a type for a reference to a variable of it. */
const REFERENCE = 100;

export type Numeric = Exclude<ElementType, 'string' | 'float16'>;

export const typeName = (code: number): string => TYPES[code % REFERENCE] ?? `number ${code}`;

export const storedType = (name: string): StoredType =>
  /^(bool|b?float\d+|u?int\d+)$/.test(name) ? (name as StoredType) : unsupported(`the element type ${name}`);

/** 16-bit floats are computed as float32. */
export function computedType(name: string): Numeric {
  const stored = storedType(name);
  return stored === 'float16' || stored === 'bfloat16' ? 'float32' : stored;
}
