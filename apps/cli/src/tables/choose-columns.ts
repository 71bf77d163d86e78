// Which columns fill which input.
import {
  type Field,
  failure,
  fieldsOf,
  isRecord,
  quoted,
  sizeOf,
  suggest,
  type TensorSpec,
  type TensorSpecs,
} from '@inferloom/core';
import { isEmpty, isList, looksLikePicture } from './cells';
import { parseNumber } from './numbers';
import type { Layout } from './table';

export interface Wishes {
  /** Column names by input. Those under `''` are for the only input. */
  columns: Record<string, string[]>;
  keep: string[];
  /** The name that users know an input by, where it differs. */
  titles?: Record<string, string>;
}

export interface Choice extends Field {
  /** Places in the table. A record with none takes the row's own object. */
  columns: number[];
  /** Each column is a field of the input, under this name. */
  fields?: string[];
  isGuess?: boolean;
}

const loosely = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '');

/** A name matches exactly or, failing that, whatever its case and spacing. */
export function findColumn({ columns }: Pick<Layout, 'columns'>, name: string): number | undefined {
  for (const simplify of [String, loosely]) {
    const wanted = simplify(name);
    const found = columns.flatMap((column, place) => (simplify(column) === wanted ? [place] : []));
    if (found.length === 1) return found[0];
    if (found.length > 1)
      throw failure(
        'invalid-input',
        `Columns ${found.map((place) => place + 1).join(' and ')} are both named "${name}".`,
        'Rename one.',
      );
  }
  return undefined;
}

export function requireColumn(table: Layout, name: string): number {
  const place = findColumn(table, name);
  if (place !== undefined) return place;
  throw failure('invalid-input', `The table has no column "${name}".`, suggest(name, table.columns, 'columns'));
}

/** How many numbers a row needs, where the model says. */
export function widthOf(spec: TensorSpec | undefined): number | undefined {
  const lengths = spec?.shape?.map((length, axis) => length ?? (axis === 0 ? 1 : Number.NaN));
  return (lengths && sizeOf(lengths)) || undefined;
}

export const holdsLists = ({ sample }: Layout, place: number): boolean =>
  sample.some((row) => isList(row[place]) || isRecord(row[place]) || /^\s*\[/.test(String(row[place])));

export function chooseColumns(table: Layout, inputs: Field[], specs: TensorSpecs, wishes: Wishes): Choice[] {
  const titleOf = (name: string): string => wishes.titles?.[name] ?? name;
  const titles = inputs.map(({ name }) => titleOf(name));
  const stray = Object.keys(wishes.columns).find((name) => name !== '' && !titles.includes(name));
  if (stray)
    throw failure('invalid-options', `The pipeline has no input "${stray}" to fill.`, suggest(stray, titles, 'inputs'));
  const required = inputs.filter(({ optional }) => !optional);
  const [lone, second] = required.length > 0 ? required : inputs;
  if (wishes.columns[''] && second)
    throw failure(
      'invalid-options',
      `The pipeline has several inputs: ${quoted(titles)}.`,
      'Write --columns INPUT=A,B.',
    );

  const named = inputs.map((input): Choice | undefined => {
    const listed = wishes.columns[titleOf(input.name)] ?? (input === lone ? wishes.columns[''] : undefined);
    if (listed) return listedChoice(table, input, listed);
    const place = findColumn(table, titleOf(input.name));
    if (place === undefined) return undefined;
    // A column "x" beside "y" and "z" is one feature of the tensor "x", and not all of it.
    const isFeature =
      !second && isNumeric(input, specs) && widthOf(specs[input.name]) !== 1 && !holdsLists(table, place);
    return isFeature ? undefined : { ...input, columns: [place] };
  });
  const kept = wishes.keep.map((name) => requireColumn(table, name));
  const used = new Set([...kept, ...named.flatMap((choice) => choice?.columns ?? [])]);
  const spare = [...table.columns.keys()].filter((place) => !used.has(place));
  const unnamed = inputs.filter(
    (input, index) => !named[index] && (!input.optional || (input === lone && !named.some(Boolean))),
  );
  const guess = (input: Field): Choice => {
    if (takesRow(input)) return wholeRow(table, input);
    const columns =
      unnamed.filter((each) => !takesRow(each)).length === 1
        ? guessColumns(table, input, specs, spare, Boolean(second))
        : [];
    if (columns.length > 0) return { ...input, columns, isGuess: true };
    const title = titleOf(input.name);
    const remedy = `${suggest(title, table.columns, 'columns')} Choose with --columns "${title}=COLUMN".`;
    throw failure('invalid-input', `No column fills the input "${title}".`, remedy);
  };
  return [...named.filter((choice) => choice !== undefined), ...unnamed.map(guess)];
}

const takesRow = ({ kind }: Field): boolean => kind === 'json' || kind === 'json[]' || isRecord(kind);

export const isNumeric = ({ name, kind }: Field, specs: TensorSpecs): boolean =>
  kind === 'vector' || kind === 'number[]' || (kind === 'tensor' && specs[name]?.type !== 'string');

function listedChoice(table: Layout, input: Field, names: string[]): Choice {
  const columns = names.map((name) => requireColumn(table, name));
  if (takesRow(input)) return { ...input, columns, fields: names };
  if (names.length === 1 || ['tensor', 'vector', 'number[]'].includes(input.kind as string))
    return { ...input, columns };
  throw failure('invalid-options', `The input "${input.name}" takes one column, not ${names.length}.`, 'Name one.');
}

function wholeRow(table: Layout, input: Field): Choice {
  if (!isRecord(input.kind) && table.hasRecords) return { ...input, columns: [] };
  const declared = fieldsOf(input.kind).filter(
    ({ name, optional }) => !optional || findColumn(table, name) !== undefined,
  );
  const fields = declared.length > 0 ? declared.map(({ name }) => name) : table.columns.filter((name) => name !== '');
  return { ...input, fields, columns: fields.map((name) => requireColumn(table, name)) };
}

function guessColumns(table: Layout, input: Field, specs: TensorSpecs, spare: number[], hasOthers: boolean): number[] {
  const mostly =
    (test: (cell: unknown) => boolean) =>
    (place: number): boolean => {
      const cells = table.sample.map((row) => row[place]).filter((cell) => !isEmpty(cell));
      return cells.length > 0 && cells.filter(test).length * 2 >= cells.length;
    };
  if (!isNumeric(input, specs)) {
    const fitting = input.kind === 'image' && spare.length > 1 ? spare.filter(mostly(looksLikePicture)) : spare;
    return fitting.length === 1 && (!hasOthers || input.kind === 'image') ? fitting : [];
  }
  const width = widthOf(specs[input.name]);
  if (hasOthers && width === 1) return [];
  if (table.rowShape) return spare;
  const lists = spare.filter((place) => holdsLists(table, place));
  if (lists.length > 0) return lists.length === 1 ? lists : [];
  // Written with either mark, so that a wrong one fails its row and does not drop its column.
  const isNumber = (cell: unknown): boolean =>
    typeof cell !== 'string' || parseNumber(cell.replace(/[,. ']/g, ''), '.') !== undefined;
  const numeric = spare.filter(mostly(isNumber));
  // pandas and R write their row numbers under no name.
  return numeric.filter((place) => place > 0 || table.columns[0] !== '');
}
