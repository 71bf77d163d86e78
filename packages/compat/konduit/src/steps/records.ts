// Steps that convert between the first generation's positional records and the named values of native steps.
import {
  defineStep,
  described,
  failure,
  isRecord,
  isTensor,
  optional,
  options,
  quoted,
  reasonOf,
  withDefault,
} from '@inferloom/core';
import { toJson } from '@inferloom/core/values/json';
import * as z from 'zod/mini';
import { type CellType, cellTypes, convert, isIn, plain, RECORDS, share } from './cells';

function rowsIn(cells: unknown[]): unknown[] {
  const [cell] = cells;
  const value = cells.length === 1 && cell != null ? convert(cell, 'json', 'The row') : undefined;
  if (Array.isArray(value)) return value;
  return [isRecord(value) && !isTensor(value) ? value : plain(cells)];
}

export const rows = defineStep({
  name: 'konduit.rows',
  description: 'Names the cells of each record, and converts them. `first` has the first cell of each.',
  options: options({
    share,
    columns: optional('The type of each cell, in order. Without it, a row is the list of its cells.', cellTypes),
    ignoresRest: withDefault('A record may have more cells.', z.boolean(), false),
    opensJson: withDefault('With no `columns`, a lone cell of JSON is the row, or a list of rows.', z.boolean(), false),
  }),
  inputs: { records: RECORDS },
  outputs: { rows: 'json[]', first: 'json[]' },
  run({ records }, { options: { share, columns, ignoresRest, opensJson } }) {
    const taken = records.filter((_, index) => isIn(index, share));
    if (!columns)
      return { rows: opensJson ? taken.flatMap(rowsIn) : taken.map(plain), first: taken.map(([cell = null]) => cell) };
    const types = Object.entries(columns);
    const named = taken.map((cells) => {
      if (cells.length < types.length || (cells.length > types.length && types.length > 0 && !ignoresRest)) {
        const reason = `A record has ${cells.length} values, and the step takes ${quoted(Object.keys(columns))}.`;
        throw failure('invalid-input', reason, 'Send one value for each, in that order.');
      }
      return types.map(([name, type], place) => [name, convert(cells[place], type, `"${name}"`)] as const);
    });
    return { rows: named.map(Object.fromEntries), first: named.map(([first]) => first?.[1] ?? null) };
  },
});

function toCell(value: unknown, type: CellType | undefined): unknown {
  if (type === 'integer' && Number.isInteger(value)) return BigInt(value as number);
  return type === 'json' && typeof value === 'object' ? toJson(value) : (value ?? null);
}

export const records = defineStep({
  name: 'konduit.records',
  description: 'Puts rows in place of the records that they were made from.',
  options: options({
    share,
    columns: optional('The type of each cell, in order. By default, all the values of a row.', cellTypes),
    asText: withDefault('Gives one cell, with all the rows as JSON text.', z.boolean(), false),
  }),
  inputs: { records: RECORDS, rows: 'json[]', 'order?': 'string[]' },
  outputs: { records: RECORDS },
  run({ records: before, rows: given, order }, { options: { share, columns, asText } }) {
    if (asText) return { records: Array.of<unknown[]>([toJson(given)]) };
    const made = (given as Record<string, unknown>[]).map((row) =>
      (order ?? Object.keys(columns ?? row)).map((name) => toCell(row[name], columns?.[name])),
    );
    if (!share) return { records: made };
    const fresh = made.values();
    const merged = before.map((cells, index) => (isIn(index, share) ? fresh.next().value : cells));
    return { records: merged.filter((cells) => cells !== undefined) };
  },
});

type Mapper = (records: unknown[][]) => unknown[][] | Promise<unknown[][]>;

export const custom = defineStep({
  name: 'konduit.custom',
  description:
    "Calls an ES module's default export with the records, and takes the records that it returns. Node only.",
  options: options({ module: described("The module's `file:` URL. Code is never downloaded.", z.string()) }),
  inputs: { records: RECORDS },
  outputs: { records: RECORDS },
  async load({ options: { module } }) {
    const invalid = (problem: string, remedy: string, cause?: unknown): never => {
      throw failure('invalid-config', `The module ${module} ${problem}`, remedy, cause);
    };
    const inPage = 'In a page, write it as a step of your own: see docs/guides/konduit.md.';
    if (!module.startsWith('file:')) invalid('is not a local file, and code is never downloaded.', inPage);
    const exported = await import(/* @vite-ignore */ module).catch((thrown) =>
      invalid(`did not load: ${reasonOf(thrown)}`, 'Correct its code.', thrown),
    );
    if (typeof exported.default === 'function') return exported.default as Mapper;
    return invalid('has no function as its default export.', 'Write "export default (records) => …".');
  },
  async run({ records: given }, { state: map }) {
    const result = await map(given);
    if (Array.isArray(result) && result.every(Array.isArray)) return { records: result };
    throw failure(
      'step-failed',
      'The module did not return records.',
      'Return a list of records, each a list of cells.',
    );
  },
});
