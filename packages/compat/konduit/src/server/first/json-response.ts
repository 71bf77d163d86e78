import { type ElementType, isTensor, type Tensor, type TensorData } from '@inferloom/core';
import { badRequest } from '@inferloom/serving/status';
import type { FirstGeneration } from '../../types';
import { type Cell, ImageFile, type Records, tryParseJson } from '../../values';
import { toBase64 } from '../media';
import { columnName, type Named } from './result';

export const PREDICTION_TYPES = ['RAW', 'CLASSIFICATION', 'REGRESSION', 'YOLO', 'SSD', 'RCNN'] as const;
export type PredictionType = (typeof PREDICTION_TYPES)[number];

/** ND4J's names, where they are not ours in capitals. */
const DATA_TYPES: Partial<Record<ElementType, string>> = {
  float16: 'HALF',
  float32: 'FLOAT',
  float64: 'DOUBLE',
  int8: 'BYTE',
  int16: 'SHORT',
  int32: 'INT',
  int64: 'LONG',
  uint8: 'UBYTE',
  string: 'UTF8',
};

/** A cell as `toJson` should write it. */
export function plainCell(cell: Cell): unknown {
  if (isTensor(cell))
    return { dataType: DATA_TYPES[cell.type] ?? cell.type.toUpperCase(), shape: cell.shape, data: cell.data };
  if (cell instanceof ImageFile) return toBase64(cell.bytes);
  return cell instanceof Uint8Array ? toBase64(cell) : cell;
}

/** The rows along the last axis. */
export function rowsOf({ shape, data }: Tensor): TensorData[] {
  const width = shape.at(-1) ?? 1;
  return Array.from({ length: width && data.length / width }, (_, row) => data.slice(row * width, (row + 1) * width));
}

export function argmax(row: ArrayLike<unknown>): number {
  let best = 0;
  for (let i = 1; i < row.length; i++) if ((row[i] as number) > (row[best] as number)) best = i;
  return best;
}

export function tensorsAsJson(tensors: Named, type: PredictionType): object {
  const batchId = crypto.randomUUID();
  if (type === 'CLASSIFICATION') {
    const [name, tensor] = tensors[0] as Named[number];
    if (tensor.type === 'string') throw badRequest(`"${name}" is text, and has no probabilities.`, 'Ask for RAW.');
    const probabilities = rowsOf(tensor);
    const labels = tensors.map(([label]) => label);
    return { [name]: { batchId, decisions: probabilities.map(argmax), probabilities, labels } };
  }
  const describe = (tensor: Tensor): object =>
    type === 'REGRESSION' ? { batchId, values: rowsOf(tensor) } : { batchId, ndArray: plainCell(tensor) };
  return Object.fromEntries(tensors.map(([name, tensor]) => [name, describe(tensor)]));
}

const embedded = (cell: Cell): unknown =>
  (typeof cell === 'string' && /^[[{]/.test(cell) && tryParseJson(cell)) || plainCell(cell);

export function recordsAsJson(records: Records, config: FirstGeneration): object {
  const keyed = (cells: unknown[]): object =>
    Object.fromEntries(cells.map((cell, index) => [columnName(config, index), cell]));
  const [first] = records;
  if (records.length === 1 && typeof first?.[0] === 'string') return keyed(first.map(embedded));
  return records.map((cells) => keyed(cells.map(plainCell)));
}
