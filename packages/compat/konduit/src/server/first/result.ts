// Records have no names of their own, so the config says what a result's are.

import { describeTensor, isTensor, joinTensors, type Tensor } from '@inferloom/core';
import type { FirstGeneration } from '../../types';
import type { Cell, Records } from '../../values';

export type Named = [name: string, tensor: Tensor][];

export const columnName = ({ outputColumns }: FirstGeneration, index: number): string =>
  outputColumns[index]?.name ?? String(index);

/** The names that a result of tensors will have. Several variables of a Python step each go by their own. */
export function tensorNames({ outputNames, outputColumns }: FirstGeneration): string[] {
  const areCells = outputNames.length === 1 && outputColumns.length > 1;
  return areCells && outputColumns.every(({ type }) => type === 'NDArray')
    ? outputColumns.map(({ name }) => name)
    : outputNames;
}

/** `undefined` for a result that is rows of other values. */
export function tensorsOf(records: Records, config: FirstGeneration): Named | undefined {
  const cells = records.flat();
  if (cells.length === 0 || !cells.every(isTensor)) return undefined;
  const names = tensorNames(config);
  const areRows = records.length > config.outputNames.length && config.outputColumns.length > 0;
  const tensors = areRows ? stackRows(records as Tensor[][]) : cells;
  return tensors?.map((tensor, index) => [names[index] ?? String(index), tensor]);
}

function stackRows(rows: Tensor[][]): Tensor[] | undefined {
  if (new Set(rows.map((row) => String(row.map(describeTensor)))).size > 1) return undefined;
  const columnAt = (index: number): Tensor[] => rows.map((row) => row[index] as Tensor);
  return rows[0]?.map(({ shape }, index) => joinTensors(columnAt(index), [rows.length, ...shape]));
}

/** Rows of plain numbers, for a format that holds only tensors. */
export function matrixOf(records: Records, { outputNames }: FirstGeneration): Named | undefined {
  const width = records[0]?.length ?? 0;
  const isNumber = (cell: Cell): boolean => typeof cell === 'number' || typeof cell === 'bigint';
  if (width === 0 || !records.every((row) => row.length === width && row.every(isNumber))) return undefined;
  const [cells, shape] = [records.flat(), [records.length, width]];
  const tensor: Tensor = cells.every((cell) => typeof cell === 'bigint')
    ? { type: 'int64', shape, data: BigInt64Array.from(cells) }
    : { type: 'float64', shape, data: Float64Array.from(cells, Number) };
  return [[outputNames[0] as string, tensor]];
}
