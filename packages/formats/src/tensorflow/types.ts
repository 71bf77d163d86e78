import type { ElementType } from '@inferloom/core';
import { unsupported } from '@inferloom/graph/build/problems';

/** TensorFlow's element types, by their numbers. */
const TYPES = `invalid float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16
  qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64`.split(/\s+/);
/** Added to the number of a type for a reference to a variable of it. */
const REFERENCE = 100;

export type Numeric = Exclude<ElementType, 'string' | 'float16'>;

export const typeName = (code: number): string => TYPES[code % REFERENCE] ?? `number ${code}`;

/** Halves are computed as floats. */
export function computedType(name: string): Numeric {
  if (/^b?float16$/.test(name)) return 'float32';
  return /^(bool|float\d+|u?int\d+)$/.test(name) ? (name as Numeric) : unsupported(`the element type ${name}`);
}
