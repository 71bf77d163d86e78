// Converts cells to values of a given kind. Each function throws a RowError for a cell that does not fit.
import { type BaseKind, describeKind, describeValue, isRecord, type Kind } from '@inferloom/core';
import { parseExactly } from '@inferloom/core/values/exact-json';
import { parseNumber } from './numbers';
import { badRow, type RowError } from './table';

export interface CellOptions {
  decimal?: string;
  /** What an empty cell stands for where a number is needed. */
  missing?: number;
  /** How the user sets `missing`. */
  missingOption: string;
  /** Makes an image's path absolute. */
  locate(path: string): string;
}

export const isEmpty = (cell: unknown): boolean => cell == null || (typeof cell === 'string' && cell.trim() === '');

export const isList = (cell: unknown): cell is ArrayLike<unknown> => Array.isArray(cell) || ArrayBuffer.isView(cell);

export const looksLikeImage = (cell: unknown): boolean =>
  cell instanceof Uint8Array ||
  (typeof cell === 'string' && /\.(jpe?g|jfif|png|webp|gif|avif|tiff?|hei[cf]|bmp)\s*$/i.test(cell));

export function notA(what: string, cell: unknown, column: string, remedy = 'Correct the cell.'): RowError {
  return badRow(`Column "${column}" is ${isEmpty(cell) ? 'empty' : describeValue(cell)}, not ${what}.`, remedy);
}

export function toNumber(
  cell: unknown,
  column: string,
  { decimal = '.', missing, missingOption }: CellOptions,
): number {
  if (typeof cell === 'number') return cell;
  const value =
    typeof cell === 'string'
      ? parseNumber(cell, decimal)
      : ['bigint', 'boolean'].includes(typeof cell)
        ? Number(cell)
        : undefined;
  // NumPy and R write NaN for a missing value, which most models would turn into empty results.
  if (value !== undefined && !Number.isNaN(value)) return value;
  if (isEmpty(cell) || /^(n\/?a|#n\/a|null|nan)$/i.test(String(cell).trim())) {
    if (missing !== undefined) return missing;
    throw notA(
      'a number',
      cell,
      column,
      `Fill it in, or say what it stands for, such as NaN or 0, with ${missingOption}.`,
    );
  }
  const marks = `Write numbers with no thousands mark. The decimal mark is taken to be "${decimal}", and --decimal sets it.`;
  throw notA('a number', cell, column, /\d[.,' ]\d/.test(String(cell)) ? marks : undefined);
}

/** Parses a cell that holds a JSON list or object. Any other is returned as it is. */
export function parseJsonCell(cell: unknown, column: string): unknown {
  if (typeof cell !== 'string' || !/^\s*[[{]/.test(cell)) return cell;
  try {
    return parseExactly(cell);
  } catch {
    throw notA('JSON', cell, column);
  }
}

export function toText(cell: unknown, column: string): string {
  if (isRecord(cell) || Array.isArray(cell)) throw notA('text', cell, column);
  return String(cell ?? '');
}

/** With no declared kind, text becomes a number only if that loses nothing: 007 and a long id stay text. */
export function guessValue(cell: unknown, { decimal }: CellOptions): unknown {
  if (typeof cell !== 'string' || !decimal)
    return ArrayBuffer.isView(cell) ? Array.from(cell as Uint8Array) : (cell ?? null);
  if (cell === '') return null;
  const number = parseNumber(cell, decimal);
  return number === undefined || /^\s*([-+]?(0\d|\d{16,}\s*$)|-?[a-z])/i.test(cell) ? cell : number;
}

const READERS: Partial<Record<BaseKind, (cell: unknown, column: string, cellOptions: CellOptions) => unknown>> = {
  number: toNumber,
  string(cell, column) {
    if (cell !== undefined) return toText(cell, column);
    throw badRow(`The row has no "${column}".`, 'Add it, as "" if it is empty.');
  },
  json: (cell, column, cellOptions) =>
    cellOptions.decimal && /^\s*[[{]/.test(String(cell)) ? parseJsonCell(cell, column) : guessValue(cell, cellOptions),
  boolean(cell, column) {
    const [, yes, no] = /^(?:(true|yes|1)|(false|no|0))$/i.exec(String(cell).trim()) ?? [];
    if (yes || no) return Boolean(yes);
    throw notA('true or false', cell, column);
  },
  image(cell, column, { locate }) {
    // Copied, since posting a view to the worker would clone its whole buffer.
    if (cell instanceof Uint8Array) return new Uint8Array(cell);
    if (typeof cell === 'string' && !isEmpty(cell)) return locate(cell.trim());
    throw notA("a picture's path", cell, column);
  },
};

export function toValue(cell: unknown, kind: Kind, column: string, cellOptions: CellOptions): unknown {
  const read = typeof kind === 'string' ? READERS[kind as BaseKind] : undefined;
  if (read) return read(cell, column, cellOptions);
  const value = parseJsonCell(cell, column);
  if (typeof value !== 'object' || value === null) throw notA(describeKind(kind), cell, column, 'Write it as JSON.');
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array, Number) : value;
}
