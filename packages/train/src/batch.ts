import { failure, type InferloomError } from '@inferloom/core';

/** A number for each row or, with `width`, a vector for each row. NaN is a missing value. */
export interface NumberColumn {
  name: string;
  numbers: Float32Array | Float64Array;
  width?: number;
}

/** A category for each row. The empty text is a category too, but as a label it is missing. */
export interface TextColumn {
  name: string;
  texts: string[];
}

export type Column = NumberColumn | TextColumn;

/** What a missing number stands for: one number, or the mean of its column. */
export type Missing = number | 'mean';

/** Some rows of a table. Every batch of one table has the same columns. */
export interface Batch {
  count: number;
  columns: Column[];
  label: Column;
  /** What its missing numbers were filled with. */
  missing?: Missing;
  /** What an error calls a row. By default "row 1" for the first. */
  placeOf?(row: number): string;
}

export type Unlabelled = Omit<Batch, 'label'> & { label?: Column };

/** Past this, a sum of squares could overflow. */
export const MAX_MAGNITUDE = 1e100;

export function badCell({ placeOf }: Unlabelled, row: number, what: string, remedy: string): InferloomError {
  return failure('invalid-input', `In ${placeOf?.(row) ?? `row ${row + 1}`}, ${what}.`, remedy);
}

/** The error for `numbers[at]`, which is NaN or too large. */
export function badNumber(batch: Unlabelled, column: NumberColumn, at: number): InferloomError {
  const { name, numbers, width } = column;
  const subject = column === batch.label ? `the label "${name}"` : `column "${name}"`;
  const element = width ? `element ${(at % width) + 1} of ` : '';
  const value = numbers[at] as number;
  const fault = Number.isNaN(value) ? 'missing or NaN' : `${value}, which is too large`;
  const row = Math.floor(at / (width ?? 1));
  return badCell(batch, row, `${element}${subject} is ${fault}`, 'Give it a value, or leave the row out.');
}
