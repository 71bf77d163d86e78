// A row's outputs in their plainest form: no batch dimension, and no list of one.
import { isTensor, nestedJson, type Tensor, toJson } from '@inferloom/core';
import { type Column, type RowOutput, valueAt } from '../../rows/columns';
import { widthOf } from '../choose-columns';
import { formatFloat32 } from '../numbers';
import type { Results } from '../scorer';

/** The number of elements per row, if the output's declared shape fixes it. */
export const fixedSize = ({ kind, spec }: RowOutput): number | undefined =>
  kind === 'tensor' && spec?.shape ? widthOf(spec) : undefined;

/** `undefined` for a row that failed. */
export function plainValue({ name, isListOfOne }: RowOutput, { columns, places }: Results, row: number): unknown {
  const value = columns[row] && valueAt(columns[row][name] as Column, places[row] as number);
  return isListOfOne && Array.isArray(value) && value.length === 1 ? value[0] : value;
}

export function elementJson({ type, data }: Tensor, index: number): string {
  const element = data[index];
  if (typeof element !== 'number') return toJson(element);
  if (type === 'bool') return String(element !== 0);
  if (!Number.isFinite(element)) return 'null';
  return data instanceof Float32Array ? formatFloat32(element) : String(element);
}

/** Writes a tensor as nested arrays or, with `isScalar`, as its one element. */
export function plainJson(value: unknown, isScalar = false): string {
  if (value instanceof Float32Array) return plainJson({ type: 'float32', shape: [1, value.length], data: value });
  if (!isTensor(value)) return toJson(value);
  if (isScalar && value.data.length === 1) return elementJson(value, 0);
  const shape = value.shape[0] === 1 && value.shape.length > 1 ? value.shape.slice(1) : value.shape;
  return nestedJson(shape, (index) => elementJson(value, index));
}
