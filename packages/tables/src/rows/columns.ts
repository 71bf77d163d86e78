// Batches of a table's rows in columnar form, as they are sent to the worker and back.
import {
  type Fields,
  type Kind,
  mapValues,
  type SerialisedError,
  sizeOf,
  type Tensor,
  type TensorSpec,
  type TensorSpecs,
} from '@inferloom/core';

/** A value for each row. Tensors of one type and shape may be concatenated, and `shape` is then that of one row. */
export type Column = Tensor | unknown[];

export interface Rows {
  count: number;
  columns: Record<string, Column>;
}

/** Parts that cover the rows in order: each has the outputs of consecutive rows, or the error of one. */
export type ScoredRows = (Rows | { count: 1; error: SerialisedError })[];

export interface RowOutput {
  name: string;
  kind: Kind;
  spec?: TensorSpec;
  /** Its step gives a list with an item per row, so a single row's value is a list of one. */
  isListOfOne: boolean;
}

export interface RowsDescription {
  inputs: Fields;
  tensors: TensorSpecs;
  outputs: RowOutput[];
  notices: string[];
}

export function valueAt(column: Column, row: number): unknown {
  if (Array.isArray(column)) return column[row];
  const { type, shape, data } = column;
  const size = sizeOf(shape);
  return { type, shape, data: data.slice(row * size, (row + 1) * size) };
}

function sliceRows({ columns }: Rows, from: number, to: number): Rows {
  const slice = (column: Column): Column =>
    Array.isArray(column)
      ? column.slice(from, to)
      : { ...column, data: column.data.slice(from * sizeOf(column.shape), to * sizeOf(column.shape)) };
  return { count: to - from, columns: mapValues(columns, slice) };
}

/** Bisects a failed batch to find the rows that fail. `asRowError` gives `undefined` for an error of the whole run. */
export async function isolateFailures(
  rows: Rows,
  score: (rows: Rows) => Promise<ScoredRows>,
  asRowError: (thrown: unknown) => SerialisedError | undefined,
): Promise<ScoredRows> {
  try {
    return await score(rows);
  } catch (thrown) {
    const error = asRowError(thrown);
    if (!error) throw thrown;
    if (rows.count === 1) return [{ count: 1, error }];
  }
  const half = rows.count >> 1;
  const first = await isolateFailures(sliceRows(rows, 0, half), score, asRowError);
  return first.concat(await isolateFailures(sliceRows(rows, half, rows.count), score, asRowError));
}
