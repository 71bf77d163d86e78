import { choice, type ElementType } from '@inferloom/core';

/** The first generation has TensorFlow's names, and the second ND4J's. */
const ELEMENT_TYPES = {
  FLOAT: 'float32',
  DOUBLE: 'float64',
  HALF: 'float16',
  FLOAT16: 'float16',
  INT8: 'int8',
  INT16: 'int16',
  INT32: 'int32',
  INT64: 'int64',
  UINT8: 'uint8',
  UINT16: 'uint16',
  UINT32: 'uint32',
  UINT64: 'uint64',
  BOOL: 'bool',
  STRING: 'string',
  UTF8: 'string',
} as const;

type DataType = keyof typeof ELEMENT_TYPES;

export const dataType = choice(...(Object.keys(ELEMENT_TYPES) as DataType[]));
export const elementTypeOf = (type: DataType): ElementType => ELEMENT_TYPES[type];
