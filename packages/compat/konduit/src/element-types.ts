import { keyOf } from './section';

/** The first generation has TensorFlow's names, and the second ND4J's. */
export const ELEMENT_TYPES = {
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

export const dataType = keyOf(ELEMENT_TYPES);
