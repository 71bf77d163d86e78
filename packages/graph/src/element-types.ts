import type { ElementType } from '@inferloom/core';
import type { DataType } from './graph';

/** ONNX's number for each element type. */
export const ONNX_TYPES: Record<ElementType, number> = {
  float32: 1,
  uint8: 2,
  int8: 3,
  uint16: 4,
  int16: 5,
  int32: 6,
  int64: 7,
  string: 8,
  bool: 9,
  float16: 10,
  float64: 11,
  uint32: 12,
  uint64: 13,
};

export const dataTypeOf = (code: number): DataType =>
  (Object.keys(ONNX_TYPES) as ElementType[]).find((type) => ONNX_TYPES[type] === code) ?? code;

export const onnxCodeOf = (type: DataType): number => (typeof type === 'number' ? type : ONNX_TYPES[type]);
