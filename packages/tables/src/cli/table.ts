import type { ErrorCode, Problem } from '@inferloom/core';

/** A row's cells, by column. */
export type Cells = ArrayLike<unknown>;

/** Why a row cannot be scored. It is plain data and not an Error, since a table may have millions. */
export interface RowError extends Problem {
  code: ErrorCode;
  /** Set by the worker, and includes the place in the pipeline. */
  message?: string;
}

/** By the row's index in its block or batch. */
export type RowErrors = Map<number, RowError>;

/** Some consecutive rows. */
export interface Block<Row = Cells> {
  rows: Row[];
  /** Where each row starts in its file, from 1. */
  lines: number[];
  errors: RowErrors;
  /** When set, a cell that is a number is an index in this. V8 would allocate each fraction that a row held. */
  numbers?: Float64Array;
}

/** What is needed to bind a table's columns to a pipeline's inputs. */
export interface Layout {
  columns: string[];
  /** Its first rows. */
  sample: Cells[];
  /** Set when the file names no column, so that they are numbered from 1. */
  isNumbered?: boolean;
  /** Set when every cell is text, to the decimal mark of its numbers. */
  decimal?: '.' | ',';
  /** Set when a row is one array, to its shape. */
  rowShape?: number[];
  /** Set when each row is an object, which the cell after the last column holds. Later rows may have other keys. */
  hasRecords?: boolean;
}

export interface Table extends Layout {
  blocks: AsyncIterable<Block>;
  notices: string[];
  /** Lets later blocks hold these columns' values in `numbers`, in place of text. */
  readAsFloats?(places: Set<number>): void;
}

export const SAMPLE_ROWS = 500;

export const badRow = (reason: string, remedy: string): RowError => ({ code: 'invalid-input', reason, remedy });

export const messageOf = ({ reason, remedy, message }: RowError): string => message ?? `${reason} ${remedy}`;

export const emptyBlock = <Row = Cells>(): Block<Row> => ({
  rows: [],
  lines: [],
  errors: new Map(),
  numbers: undefined,
});

export function addRow<Row>(block: Block<Row>, row: Row, line: number, error?: RowError): void {
  if (error) block.errors.set(block.rows.length, error);
  block.rows.push(row);
  block.lines.push(line);
}

export const numberedColumns = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => String(index + 1));

export async function* startingWith<T>(first: T[], rest: AsyncIterable<T>): AsyncGenerator<T> {
  yield* first.splice(0);
  yield* rest;
}
