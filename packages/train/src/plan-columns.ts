// Decides from a table's first rows what each column holds. A column of mostly numbers is never taken for categories,
// since a few damaged cells would then spoil it in silence: those cells are errors.
import { failure } from '@inferloom/core';
import { isNamedLikeId } from './id-name';

export interface ColumnPlan {
  name: string;
  /** Its index in a row's cells. */
  place: number;
  kind: 'number' | 'text' | 'vector';
  /** The user has said that it is text. */
  isDeclared?: boolean;
}

export interface Plan {
  columns: ColumnPlan[];
  label: ColumnPlan;
  notices: string[];
}

/** Indices of columns. */
export interface ColumnChoice {
  label: number;
  /** By default, all but the label, `ignore`, ids and dates. */
  columns?: number[];
  ignore: number[];
  categories: number[];
}

/** What people and spreadsheets write for a missing number. */
const NO_NUMBER = /^(|-|\?|\.|#.*|\\N|n\.?\/?a\.?|<NA>|nan|null|none)$/i;
/** With any marks and signs, so that 1.234,5, $5 and (12) are errors and not categories. */
const LIKE_NUMBER = /^[-+\u2212(\p{Sc}\s]*[.,]?\d[\d.,'\s]*(e[-+]?\d+)?[-)%\p{Sc}]*$|^-?inf(inity)?$/iu;
const FRACTION = /^-?\d*[.,]0*[1-9]/;
const BOOLEAN = /^(true|false)$/i;
/** Such as a postcode or an IP address. */
const CODE = /^(0\d+|\d+(\.\d+){3})$/;
/** Such as 2024-03-01, 1/3/24, 01.03.2024 and 1 Mar 2024, with or without a time. */
const DATE =
  /^(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/])\d\d?\3(\d\d){1,2}|\d\d?\.\d\d?\.\d{4}|\d\d?[- ]\p{L}{3}[- ](\d\d){1,2})($|,?[T ]\d\d?:\d\d)/u;

export const isMissing = (cell: unknown): boolean =>
  cell == null || (typeof cell === 'string' ? NO_NUMBER.test(cell.trim()) : Number.isNaN(cell));

export const isList = (cell: unknown): cell is ArrayLike<unknown> => Array.isArray(cell) || ArrayBuffer.isView(cell);

function kindOf(sample: unknown[], isLabel: boolean): ColumnPlan['kind'] {
  const cells = sample.filter((cell) => !isMissing(cell));
  const texts = cells.map((cell) => (typeof cell === 'object' ? '' : String(cell).trim()));
  const holds = (test: (text: string, cell: unknown) => boolean): boolean =>
    texts.filter((text, row) => test(text, cells[row])).length * 2 >= cells.length;
  if (cells.length === 0) return isLabel ? 'text' : 'number';
  if (!isLabel && holds((text, cell) => isList(cell) || /^\[\s*[-\d]/.test(text))) return 'vector';
  if (cells.some((cell) => typeof cell === 'string' && CODE.test(cell.trim()))) return 'text';
  return holds((text) => LIKE_NUMBER.test(text) || (!isLabel && BOOLEAN.test(text))) ? 'number' : 'text';
}

function holdsDates(sample: unknown[]): boolean {
  const cells = sample.filter((cell) => !isMissing(cell));
  const dates = cells.filter((cell) => cell instanceof Date || (typeof cell === 'string' && DATE.test(cell.trim())));
  return dates.length * 2 > cells.length;
}

export function planColumns(names: string[], sample: ArrayLike<unknown>[], choice: ColumnChoice): Plan {
  const cellsAt = (place: number): unknown[] => sample.map((row) => row[place]);
  const planOf = (place: number): ColumnPlan => {
    const name = names[place] as string;
    if (choice.categories.includes(place)) return { name, place, kind: 'text', isDeclared: true };
    return { name, place, kind: kindOf(cellsAt(place), place === choice.label) };
  };
  // In a table that is sorted by label, an id would seem to predict it. pandas and R write theirs under no name.
  const isId = (place: number): boolean => {
    const [name, cells] = [names[place] as string, cellsAt(place)];
    if (name === '') return true;
    if (!isNamedLikeId(name) || choice.categories.includes(place)) return false;
    return new Set(cells).size > cells.length / 2 && !cells.some((cell) => FRACTION.test(String(cell)));
  };
  const label = planOf(choice.label);
  if (choice.columns?.includes(choice.label))
    throw failure('invalid-options', `The label "${label.name}" is listed as a feature.`, 'Take it out of "columns".');
  const listed = [...new Set(choice.columns ?? names.keys())].filter(
    (place) => place !== choice.label && !choice.ignore.includes(place),
  );
  const ids = choice.columns ? [] : listed.filter(isId);
  // As categories, dates would say nothing of the later ones that a model is used on.
  const dates = listed.filter(
    (place) => !ids.includes(place) && !choice.categories.includes(place) && holdsDates(cellsAt(place)),
  );
  if (choice.columns && dates[0] !== undefined)
    throw failure(
      'invalid-input',
      `Column "${names[dates[0]]}" holds dates.`,
      'Give them as numbers, such as days or months, or add the column to "categories".',
    );
  const columns = listed.filter((place) => !ids.includes(place) && !dates.includes(place)).map(planOf);
  const seen = new Set([label.name]);
  for (const { name } of columns) {
    if (seen.has(name)) throw failure('invalid-input', `Two columns are named "${name}".`, 'Rename one.');
    seen.add(name);
  }
  const notices = ids.map((place) =>
    names[place]
      ? `Column "${names[place]}" is left out as an id.`
      : `Column ${place + 1} is left out, since it has no name.`,
  );
  for (const place of dates)
    notices.push(`Column "${names[place]}" is left out, since it holds dates. Give them as numbers to use them.`);
  return { columns, label, notices };
}
