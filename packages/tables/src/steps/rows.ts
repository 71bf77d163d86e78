import { describeValue, type ElementType, failure, isRecord, isTensor, nearest, type Tensor } from '@inferloom/core';

/** Named values, or values in the order of the columns. */
export type Row = Record<string, unknown> | unknown[];

const FORMS = 'Give a record, a list of records or a list of lists.';
const DECIMAL = /^[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|Infinity)$|^NaN$/i;

/** A name in lower case, without spaces, hyphens and underscores. */
export const looseName = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '');

export function rowsOf(value: unknown): Row[] {
  const rows: unknown[] = Array.isArray(value) ? value : [value];
  const bad = rows.findIndex((row) => !Array.isArray(row) && (!isRecord(row) || isTensor(row)));
  if (bad < 0) return rows as Row[];
  throw failure('invalid-input', `Row ${bad + 1} is ${describeValue(rows[bad])}.`, FORMS);
}

/** A row's values in the order of the columns. One that it lacks is `undefined`. */
export function cellsOf(row: Row, columns: readonly string[], index: number): unknown[] {
  if (!Array.isArray(row)) return columns.map((name) => (Object.hasOwn(row, name) ? row[name] : undefined));
  if (row.length === columns.length) return row;
  const reason = `Row ${index + 1} has ${row.length} values, for ${columns.length} columns.`;
  throw failure('invalid-input', reason, 'Give one for each column.');
}

/** The same, for a reader that needs every column. */
export function allCellsOf(row: Row, columns: readonly string[], index: number): unknown[] {
  const cells = cellsOf(row, columns, index);
  const name = columns[cells.indexOf(undefined)];
  if (name === undefined) return cells;
  const unknownKeys = Object.keys(row).filter((key) => !columns.includes(key));
  const meant = nearest(name, unknownKeys);
  const remedy = meant === undefined ? 'Add it, as null if it has no value.' : `Is it "${meant}"?`;
  throw failure('invalid-input', `Row ${index + 1} has no "${name}".`, remedy);
}

export const recordOf = (columns: readonly string[], cells: readonly unknown[]): Record<string, unknown> =>
  Object.fromEntries(columns.map((name, index) => [name, cells[index]]));

/** Parses a decimal number. Unlike `Number`, it refuses "" and "0x10". */
export const numberIn = (text: string): number | undefined => (DECIMAL.test(text.trim()) ? Number(text) : undefined);

/** Puts a cell into a tensor. Text may spell a number, and a missing value is NaN or "". */
export function store({ type, data }: Tensor, at: number, cell: unknown, column: string, row: number): void {
  const element = elementOf(cell ?? '', type);
  const target = data as unknown[];
  if (element !== undefined) target[at] = element;
  if (element !== undefined && (target[at] === element || type.startsWith('float'))) return;
  const reason = `In row ${row + 1}, "${column}" is ${describeValue(cell)}, which ${type} cannot hold.`;
  throw failure('invalid-input', reason, 'Correct the value, or convert the column first.');
}

function elementOf(cell: unknown, type: ElementType): string | number | bigint | undefined {
  if (typeof cell === 'object') return undefined;
  if (type === 'string') return String(cell);
  const text = typeof cell === 'string' ? cell.trim() : undefined;
  const isWide = type.endsWith('int64');
  if (isWide && (typeof cell === 'bigint' || /^[+-]?\d{1,20}$/.test(text ?? ''))) return BigInt(cell as string);
  const number = text === undefined ? Number(cell) : (WORDS.get(text.toLowerCase()) ?? numberIn(text));
  if (isWide) return Number.isSafeInteger(number) ? BigInt(number as number) : undefined;
  return type !== 'bool' || number === 0 || number === 1 ? number : undefined;
}

const WORDS = new Map([
  ['', Number.NaN],
  ['true', 1],
  ['false', 0],
]);

/** An element as JSON has it. Only an integer past 2^53 stays a bigint. */
export function plain(element: unknown, type?: ElementType): unknown {
  if (type === 'bool') return element === 1;
  return typeof element === 'bigint' && Number.isSafeInteger(Number(element)) ? Number(element) : element;
}
