// Detects a CSV file's delimiter, decimal mark, title and header from its first rows.
import { failure } from '@inferloom/core';
import { isEmpty, looksLikeImage } from '../cells';
import { findColumn } from '../choose-columns';
import { parseNumber } from '../numbers';
import { SAMPLE_ROWS } from '../table';
import { recordSplitter } from './csv-records';

/** Commas come last, since they also occur in the numbers of a file that has another delimiter. */
const DELIMITERS = ['\t', ';', '|', ','];

export const isBlank = (row: unknown[]): boolean => row.every(isEmpty);

export function usualWidth(rows: string[][]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [[width, count] = [0, 0]] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  return { width, share: count / rows.length };
}

export function findDelimiter(head: string): string {
  const declared = /^"?sep=([^"\n])"?\n/i.exec(head)?.[1];
  if (declared) return declared;
  const shares = DELIMITERS.map((delimiter) => {
    const rows = recordSplitter(delimiter)(head).rows.filter((row) => !isBlank(row));
    const { width, share } = usualWidth(rows.slice(0, SAMPLE_ROWS));
    return width > 1 ? share : 0;
  });
  const best = Math.max(...shares);
  return best > 0 ? (DELIMITERS[shares.indexOf(best)] as string) : ',';
}

/** A comma is the decimal mark if more cells have one than a point. 1,234 and 1.234 could be thousands, so do not count. */
export function findDecimal(rows: string[][]): '.' | ',' {
  const cells = rows
    .flat()
    .map((cell) => cell.trim())
    .filter((cell) => !/^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(cell));
  const commas = cells.filter((cell) => /^[-+]?\d*,\d+(e[-+]?\d+)?$/i.test(cell));
  const points = cells.filter((cell) => /^[-+]?\d*\.\d+(e[-+]?\d+)?$/i.test(cell));
  return commas.length > points.length ? ',' : '.';
}

const isNumber = (cell = ''): boolean => parseNumber(cell.replace(',', '.'), '.') !== undefined;

/** A title or a comment has no number, and fills only the start of its row. */
export function isTitle(row: string[], width: number, next: string[] = []): boolean {
  if (/^(#\s|sep=)/i.test(row[0] ?? '') && row.length !== width) return true;
  if (width < 2 || isEmpty(row[0]) || isNumber(row[0])) return false;
  const filled = row.findLastIndex((cell) => !isEmpty(cell)) + 1;
  // A header may be short too, but then data comes after it.
  return filled < width && (filled === 1 || !next.some(isNumber)) && filled < next.length;
}

/** `undefined` when all is text, so that it cannot be decided. `names` are those that the pipeline or the flags use. */
export function isHeader([first = [], ...rest]: string[][], names: string[]): boolean | undefined {
  if (names.some((name) => !/^\d+$/.test(name) && findColumn({ columns: [...new Set(first)] }, name) !== undefined))
    return true;
  if (first.some(looksLikeImage)) return false;
  if (rest.length === 0) return !first.some(isNumber);
  const isNumeric = (place: number): boolean =>
    rest.filter((row) => isNumber(row[place]) || row[place]?.startsWith('[')).length * 2 >= rest.length;
  const above = first.filter((cell, place) => isNumeric(place) && !isEmpty(cell));
  const numbers = above.filter((cell) => isNumber(cell) || cell.startsWith('['));
  if (above.length === 0) return rest.some((row) => row.some(looksLikeImage)) || undefined;
  if (numbers.length === 0) return true;
  // pandas names columns 0, 1, 2… when they have no names.
  const isCounting = above.length > 1 && above.every((cell, index) => cell === String(index));
  if (numbers.length === above.length && !isCounting) return false;
  throw failure(
    'invalid-input',
    `The first row could be a header or data: ${first.slice(0, 8).join(', ').slice(0, 100)}.`,
    'Add --header or --no-header.',
  );
}
