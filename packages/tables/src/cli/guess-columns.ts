// Guesses the columns of an input when no flag or header names them. A column that might be a damaged feature is
// never left out, since another, such as an id, would then take its place and give wrong scores.
import { failure, isRecord, quoted } from '@inferloom/core';
import { isNamedLikeId } from '@inferloom/train/id-name';
import { isEmpty, isList, looksLikeImage } from './cells';
import { parseNumber } from './numbers';
import type { Layout } from './table';

export const CHOOSE_COLUMNS = 'List the columns with --columns, or set an id or a label aside with --keep.';

/** What people and spreadsheets write for a missing number. */
const NO_VALUE = /^([^\p{L}\d]*|#.*|\\N|n\.?\/?[ad]\.?|<NA>|null|none|nil|missing|unknown|err(or)?)$/iu;
/** Such as $5, <0.1 and 12 kg. */
const WITH_UNIT = /^[^\p{L}\d]*\d[\d.,' ]*\D{0,12}$/u;

const isListCell = (cell: unknown): boolean => isList(cell) || isRecord(cell) || /^\s*\[/.test(String(cell));

export const holdsLists = ({ sample }: Layout, place: number): boolean => sample.some((row) => isListCell(row[place]));

/** Accepts either decimal mark, so that a wrong one fails its row and does not drop its column. */
const isNumber = (cell: unknown): boolean =>
  typeof cell !== 'string' || parseNumber(cell.replace(/[,. ']/g, ''), '.') !== undefined;

const filledCells = ({ sample }: Layout, place: number): unknown[] =>
  sample.map((row) => row[place]).filter((cell) => !isEmpty(cell));

function mayHoldNumbers(table: Layout, place: number): boolean {
  const cells = filledCells(table, place);
  // pandas and R write their row numbers under no name, and spreadsheets leave empty columns so.
  if (table.columns[place] === '' && (place === 0 || cells.length === 0)) return false;
  if (cells.some((cell) => isNumber(cell) || isListCell(cell))) return true;
  const isDamaged = (text: string): boolean => NO_VALUE.test(text) || (WITH_UNIT.test(text) && !looksLikeImage(text));
  return cells.filter((cell) => isDamaged(String(cell).trim())).length * 2 >= cells.length;
}

/** The columns of lists. A column of numbers with one note in brackets does not count. */
export const listColumns = (table: Layout, unused: number[]): number[] =>
  unused.filter(
    (place) =>
      holdsLists(table, place) && filledCells(table, place).every((cell) => isListCell(cell) || !isNumber(cell)),
  );

export const guessImages = (table: Layout, unused: number[]): number[] =>
  unused.length > 1 ? unused.filter((place) => filledCells(table, place).some(looksLikeImage)) : unused;

/** `width` is how many numbers the model takes, if it says. */
export function guessFeatures(table: Layout, unused: number[], width: number | undefined): number[] {
  if (table.rowShape) return unused;
  const lists = listColumns(table, unused);
  if (lists.length > 0) return lists.length === 1 ? lists : [];
  const features = unused.filter((place) => mayHoldNumbers(table, place));
  // The model refuses any other count, with its own error.
  if (features.length === (width ?? features.length)) refuseAmbiguous(table, unused, features);
  return features;
}

/** For an error message: names a feature column that has no number at all, if there is one. */
export function explainEmptyFeature(table: Layout, features: number[]): string {
  const isFromFile = table.decimal !== undefined || table.hasRecords;
  const place = features.find((each) => isFromFile && !filledCells(table, each).some(isNumber));
  return place === undefined ? '' : ` "${table.columns[place]}" has no number, but may be a feature that is damaged.`;
}

/** Whether a column holds whole numbers that rise from row to row, as ids do. */
function countsUp(table: Layout, place: number): boolean {
  const cells = filledCells(table, place).map((cell) => String(cell).trim());
  const rises = (cell: string, row: number): boolean => row === 0 || Number(cell) > Number(cells[row - 1]);
  return cells.length > 1 && cells.every((cell, row) => /^\d+$/.test(cell) && rises(cell, row));
}

function refuseAmbiguous(table: Layout, unused: number[], features: number[]): void {
  const nameOf = (place: number): string => table.columns[place] as string;
  const [first = 0, last = 0] = [features[0], features.at(-1)];
  const taken = new Set(features);
  const texts = unused.filter((place) => !taken.has(place) && nameOf(place) !== '');
  const between = texts.find((place) => place > first && place < last);
  const id = features.map(nameOf).find((name) => unused.length > 1 && isNamedLikeId(name));
  let doubt: string;
  if (between !== undefined) doubt = `"${nameOf(between)}", between them, holds text`;
  else if (id !== undefined) doubt = `"${id}" is named like an id`;
  else if (texts[0] !== undefined && features.length > 0 && countsUp(table, first))
    doubt = `"${nameOf(first)}" counts up like an id, and "${nameOf(texts[0])}" holds text`;
  else return;
  const reason = `The features might be ${quoted(features.map(nameOf))}, but ${doubt}.`;
  throw failure('invalid-input', reason, CHOOSE_COLUMNS);
}
