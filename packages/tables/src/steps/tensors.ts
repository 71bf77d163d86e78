import {
  allocate,
  defineStep,
  describeTensor,
  failure,
  optional,
  options,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { elementType } from '@inferloom/tensors/arrays/convert';
import * as z from 'zod/mini';
import { allCellsOf, plain, type Row, recordOf, rowsOf, store } from './rows';

export const toTensor = defineStep({
  name: 'table.toTensor',
  description:
    'Writes rows as a matrix `[rows, columns]`. `rows` is a record, a list of records or a list of lists. Text may spell a number, and `null` or empty text is NaN.',
  options: options({
    columns: optional('Which, and in what order. By default, those of the first row.', z.array(z.string())),
    type: withDefault("The tensor's type.", elementType, 'float32'),
  }),
  inputs: { rows: 'json' },
  outputs: { tensor: 'tensor' },
  rowwise: () => true,
  run(inputs, { options: { columns: named, type } }) {
    const rows = rowsOf(inputs.rows);
    const columns = named ?? columnsOf(rows[0] ?? {});
    // Every row is checked first, so that one wide row among many empty ones costs no memory.
    const table = rows.map((row, index) => allCellsOf(row, columns, index));
    const width = columns.length;
    const tensor: Tensor = { type, shape: [rows.length, width], data: allocate(type, rows.length * width) };
    for (const [row, cells] of table.entries()) {
      for (let i = 0; i < width; i++) store(tensor, row * width + i, cells[i], columns[i] as string, row);
    }
    return { tensor };
  },
});

/** JavaScript puts keys such as "2020" first and sorts them, so their order is lost unless they count up from 0 or 1. */
function columnsOf(row: Row): string[] {
  const keys = Object.keys(row);
  const [first = ''] = keys;
  const isCounting = Number(first) <= 1 && keys.every((key, place) => key === String(Number(first) + place));
  if (keys.length < 2 || !/^(0|[1-9]\d*)$/.test(first) || isCounting) return keys;
  const reason = `The column "${first}" is named by a number, so a record does not keep its place among the others.`;
  throw failure('invalid-input', reason, 'List the columns in order, in "columns".');
}

export const fromTensor = defineStep({
  name: 'table.fromTensor',
  description: 'Reads a matrix `[rows, columns]` as records. One dimension is one column.',
  options: options({ columns: optional('A name for each column. By default, its index.', z.array(z.string())) }),
  inputs: { tensor: 'tensor' },
  outputs: { rows: 'json[]' },
  rowwise: () => true,
  run({ tensor }, { options: { columns: named } }) {
    const { type, shape, data } = tensor;
    const [length, width = 1] = shape;
    if (length === undefined || shape.length > 2 || width === 0 || (named && named.length !== width)) {
      const reason = `${describeTensor(tensor)} is not rows of ${named?.length ?? 'some'} columns.`;
      throw failure('tensor-mismatch', reason, 'Reshape it, or correct "columns".');
    }
    const columns = named ?? Array.from({ length: length && width }, (_, index) => String(index));
    const cellsAt = (row: number): unknown[] => columns.map((_, i) => plain(data[row * width + i], type));
    return { rows: Array.from({ length }, (_, row) => recordOf(columns, cellsAt(row))) };
  },
});
