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
import { looseName } from '../steps/rows';
import { guessFeatures, guessImages, holdsLists, listColumns } from './guess-columns';
import type { Layout } from './table';

export interface ColumnOptions {
  /** Column names by input. Those under `''` are for the only input. */
  columns: Record<string, string[]>;
  keep: string[];
  /** The name that users know an input by, where it differs. */
  titles?: Record<string, string>;
  /** The inputs are named after columns, so a column of another name, such as the label, is never guessed for one. */
  namesColumns?: boolean;
  /** By input, the order of columns that an earlier table of this run had. */
  earlierOrder?: Map<string, string[]>;
}

export interface InputColumns extends Field {
  /** Indices of the table's columns. A record input with none takes the row's own JSON object. */
  columns: number[];
  /** Each column is a field of the input, under this name. */
  fields?: string[];
  isGuess?: boolean;
  /** The names of its columns, where the table chose their order. Later tables must use the same. */
  order?: string[];
}

/** A name matches exactly or, failing that, whatever its case and spacing. */
export function findColumn({ columns }: Pick<Layout, 'columns'>, name: string): number | undefined {
  for (const simplify of [String, looseName]) {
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

export function chooseColumns(
  table: Layout,
  inputs: Field[],
  specs: TensorSpecs,
  columnOptions: ColumnOptions,
): InputColumns[] {
  const titleOf = (name: string): string => columnOptions.titles?.[name] ?? name;
  const titles = inputs.map(({ name }) => titleOf(name));
  const stray = Object.keys(columnOptions.columns).find((name) => name !== '' && !titles.includes(name));
  if (stray)
    throw failure('invalid-options', `The pipeline has no input "${stray}" to fill.`, suggest(stray, titles, 'inputs'));
  const required = inputs.filter(({ optional }) => !optional);
  const [lone, second] = required.length > 0 ? required : inputs;
  if (columnOptions.columns[''] && second)
    throw failure(
      'invalid-options',
      `The pipeline has several inputs: ${quoted(titles)}.`,
      'Write --columns INPUT=A,B.',
    );

  const named = inputs.map((input): InputColumns | undefined => {
    const listed =
      columnOptions.columns[titleOf(input.name)] ?? (input === lone ? columnOptions.columns[''] : undefined);
    if (listed) return listedChoice(table, input, listed);
    const place = findColumn(table, titleOf(input.name));
    if (place === undefined) return undefined;
    // A column "x" beside "y" and "z" is one feature of the tensor "x", and not all of it.
    const isFeature =
      !second && isNumeric(input, specs) && widthOf(specs[input.name]) !== 1 && !holdsLists(table, place);
    return isFeature ? undefined : { ...input, columns: [place] };
  });
  const kept = columnOptions.keep.map((name) => requireColumn(table, name));
  const used = new Set([...kept, ...named.flatMap((choice) => choice?.columns ?? [])]);
  const unused = [...table.columns.keys()].filter((place) => !used.has(place));
  const unnamed = inputs.filter(
    (input, index) => !named[index] && (!input.optional || (input === lone && !named.some(Boolean))),
  );
  const guess = (input: Field): InputColumns => {
    const earlier = columnOptions.earlierOrder?.get(input.name);
    if (takesRow(input)) return wholeRow(table, input, earlier);
    const matchesByName =
      !table.isNumbered && !table.rowShape && isNumeric(input, specs) && listColumns(table, unused).length === 0;
    if (earlier && matchesByName) return sameFeatures(table, input, earlier);
    const needsName = columnOptions.namesColumns && !table.isNumbered && specs[input.name]?.shape?.length === 1;
    const columns =
      !needsName && unnamed.filter((each) => !takesRow(each)).length === 1
        ? guessColumns(table, input, specs, unused, Boolean(second))
        : [];
    const order = matchesByName ? columns.map((place) => table.columns[place] as string) : undefined;
    if (columns.length > 0) return { ...input, columns, isGuess: true, order };
    const title = titleOf(input.name);
    const remedy = `${suggest(title, table.columns, 'columns')} Choose with --columns "${title}=COLUMN".`;
    throw failure('invalid-input', `No column fills the input "${title}".`, remedy);
  };
  return [...named.filter((choice) => choice !== undefined), ...unnamed.map(guess)];
}

const takesRow = ({ kind }: Field): boolean => kind === 'json' || kind === 'json[]' || isRecord(kind);

export const isNumeric = ({ name, kind }: Field, specs: TensorSpecs): boolean =>
  kind === 'vector' || kind === 'number[]' || (kind === 'tensor' && specs[name]?.type !== 'string');

function listedChoice(table: Layout, input: Field, names: string[]): InputColumns {
  const columns = names.map((name) => requireColumn(table, name));
  if (takesRow(input)) return { ...input, columns, fields: names };
  if (names.length === 1 || ['tensor', 'vector', 'number[]'].includes(input.kind as string))
    return { ...input, columns };
  throw failure('invalid-options', `The input "${input.name}" takes one column, not ${names.length}.`, 'Name one.');
}

function wholeRow(table: Layout, input: Field, earlier: string[] = []): InputColumns {
  const declared = fieldsOf(input.kind).filter(
    ({ name, optional }) => !optional || findColumn(table, name) !== undefined,
  );
  const choose = (fields: string[]): InputColumns => ({
    ...input,
    fields,
    columns: fields.map((name) => requireColumn(table, name)),
  });
  if (declared.length > 0) return choose(declared.map(({ name }) => name));
  // A step may depend on the order of a record's keys, so every row of a run gets one order and one spelling.
  const own = table.columns.filter((name) => name !== '');
  if (!isRecord(input.kind) && table.hasRecords)
    return { ...input, columns: [], order: [...new Set([...earlier, ...own])] };
  const shared = earlier.filter((name) => findColumn(table, name) !== undefined);
  const taken = new Set(shared.map((name) => table.columns[requireColumn(table, name)]));
  const fields = [...shared, ...own.filter((name) => !taken.has(name))];
  return { ...choose(fields), order: fields };
}

function sameFeatures(table: Layout, input: Field, names: string[]): InputColumns {
  const absent = names.find((name) => findColumn(table, name) === undefined);
  if (absent === undefined) return listedChoice(table, input, names);
  const reason = `The table has no column "${absent}", and an earlier one's features are ${quoted(names)}.`;
  throw failure('invalid-input', reason, 'Name its columns alike, or run it apart.');
}

function guessColumns(table: Layout, input: Field, specs: TensorSpecs, unused: number[], hasOthers: boolean): number[] {
  if (!isNumeric(input, specs)) {
    const fitting = input.kind === 'image' ? guessImages(table, unused) : unused;
    return fitting.length === 1 && (!hasOthers || input.kind === 'image') ? fitting : [];
  }
  const width = widthOf(specs[input.name]);
  return hasOthers && width === 1 ? [] : guessFeatures(table, unused, width);
}
