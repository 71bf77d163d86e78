import type { ElementType } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { unsupported } from '@inferloom/graph/build';
import type { StoredType } from '@inferloom/graph/tensor/bytes';
import { words } from '../tables';

/** TensorFlow's element types, by their numbers. */
const TYPES =
  words(`invalid float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16
  qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64`);
/** Added to the number of a type for a reference to a variable of it. */
const REFERENCE = 100;

export type Numeric = Exclude<ElementType, 'string' | 'float16'>;

export const typeName = (code: number): string => TYPES[code % REFERENCE] ?? `number ${code}`;

export const storedType = (name: string): StoredType =>
  /^(bool|b?float\d+|u?int\d+)$/.test(name) ? (name as StoredType) : unsupported(`the element type ${name}`);

export const computedType = (name: string): Numeric => g.computedType(storedType(name));
