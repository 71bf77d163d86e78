// Converts a table's rows to a pipeline's inputs.
import { fieldsOf, isRecord, memberKind, type TensorSpec } from '@inferloom/core';
import { type Rows, type RowsDescription, valueAt } from '../rows/columns';
import { type CellOptions, guessValue, isEmpty, toValue } from './cells';
import { type ColumnOptions, chooseColumns, type InputColumns, isNumeric } from './choose-columns';
import { holdsLists } from './guess-columns';
import type { Cells, Layout, RowError, RowErrors } from './table';
import { type ColumnBuilder, tensorBuilder } from './tensors';

export interface Binder {
  /** Gives the inputs of the good rows, and adds the others to `errors`. `numbers` are those of their block. */
  bind(rows: Cells[], errors: RowErrors, numbers?: Float64Array): Rows;
  /** The size of the batch that starts at `from`, within limits on its rows and elements. */
  batchRows(rows: Cells[], from: number): number;
  choices: InputColumns[];
  /** The columns whose text is only ever converted to a float. */
  floatPlaces: number[];
}

const MAX_ROWS = 2048;
/** A row of a few floats is so quick to score that the call to the worker would otherwise take longer. */
const MAX_FLOAT_ROWS = 8192;
const MAX_ELEMENTS = 2 ** 18;
const MAX_IMAGES = 8;

/** A sparse vector counts at its dense size. One that is still text has an unknown size, so it ends its batch. */
function elementsIn(cell: unknown): number {
  if (typeof cell === 'string') return /^\s*\{/.test(cell) ? MAX_ELEMENTS : 0;
  const { size, length } = (cell ?? {}) as { size?: unknown; length?: unknown };
  const count = size ?? length;
  return typeof count === 'number' && count > 0 ? count : 0;
}

/** `fixed` has the inputs that are the same for every row. */
export function bindTable(
  table: Layout,
  pipeline: RowsDescription,
  columnOptions: ColumnOptions,
  cellOptions: CellOptions,
  fixed: Record<string, unknown> = {},
): Binder {
  const open = fieldsOf(pipeline.inputs).filter(({ name }) => !Object.hasOwn(fixed, name));
  const choices = chooseColumns(table, open, pipeline.tensors, columnOptions);
  const makers = choices.map((choice) => builderFor(table, choice, pipeline, cellOptions));
  const places = choices.flatMap(({ columns }) => columns);
  const lists = table.rowShape ? [] : places.filter((place) => holdsLists(table, place));
  const hasImages = choices.some(({ kind }) => /"image(\[\])?"/.test(JSON.stringify(kind)));
  const isFloat = (choice: InputColumns): boolean =>
    !choice.columns.some((place) => lists.includes(place)) &&
    (choice.kind === 'tensor'
      ? (pipeline.tensors[choice.name]?.type ?? 'float32').startsWith('float')
      : isNumeric(choice, pipeline.tensors));
  const others = new Set(choices.flatMap((choice) => (isFloat(choice) ? [] : choice.columns)));
  const maxRows = hasImages ? MAX_IMAGES : choices.every(isFloat) ? MAX_FLOAT_ROWS : MAX_ROWS;
  return {
    choices,
    floatPlaces: places.filter((place) => !others.has(place)),
    batchRows(rows, from) {
      const most = Math.min(rows.length - from, maxRows);
      let count = 0;
      for (let elements = 0; count < most && elements < MAX_ELEMENTS; count++) {
        elements += places.length;
        for (const place of lists) elements += elementsIn(rows[from + count]?.[place]);
      }
      return count;
    },
    bind(rows, errors, numbers) {
      const builders = makers.map((make) => make(rows.length));
      let count = 0;
      for (let row = 0; row < rows.length; row++) {
        if (errors.size > 0 && errors.has(row)) continue;
        try {
          for (const builder of builders) builder.set(count, rows[row] as Cells, numbers);
          count++;
        } catch (thrown) {
          if (!isRecord(thrown) || !('remedy' in thrown)) throw thrown;
          errors.set(row, thrown as unknown as RowError);
        }
      }
      const columns = choices.map(({ name }, index) => [name, builders[index]?.finish(count)]);
      const constants = Object.entries(fixed).map(([name, value]) => [name, new Array(count).fill(value)]);
      return { count, columns: Object.fromEntries([...columns, ...constants]) };
    },
  };
}

function builderFor(
  table: Layout,
  choice: InputColumns,
  { tensors }: RowsDescription,
  cellOptions: CellOptions,
): (rows: number) => ColumnBuilder {
  const { name, kind, columns, optional } = choice;
  const first = columns[0] as number;
  const isTensor = kind === 'tensor' || isNumeric(choice, tensors);
  if (!isTensor || (optional && kind !== 'tensor' && holdsLists(table, first))) {
    const read =
      choice.fields || columns.length === 0
        ? recordReader(table, choice, cellOptions)
        : (row: Cells): unknown =>
            optional && isEmpty(row[first])
              ? undefined
              : toValue(row[first], kind, table.columns[first] as string, cellOptions);
    return () => {
      const values: unknown[] = [];
      return {
        set: (index, row) => {
          values[index] = read(row);
        },
        finish: (count) => values.slice(0, count),
      };
    };
  }
  const spec: TensorSpec =
    kind === 'tensor'
      ? (tensors[name] ?? { type: 'float32' })
      : { type: kind === 'vector' ? 'float32' : 'float64', shape: [null] };
  const make = tensorBuilder(table, columns, spec, cellOptions);
  if (kind === 'tensor') return make;
  return (rows) => {
    const { set, finish } = make(rows);
    const toLists = (count: number): unknown[] => {
      const column = finish(count);
      const vectors = Array.from({ length: count }, (_, row) => (valueAt(column, row) as { data: Float32Array }).data);
      return kind === 'vector' ? vectors : vectors.map((vector) => Array.from(vector));
    };
    return { set, finish: toLists };
  };
}

function recordReader(
  table: Layout,
  { kind, columns, fields, order = [] }: InputColumns,
  cellOptions: CellOptions,
): (row: Cells) => unknown {
  const optional = new Set(fieldsOf(kind).flatMap((field) => (field.optional ? field.name : [])));
  const kinds = fields?.map((field) => (isRecord(kind) ? memberKind(kind, field) : undefined)) ?? [];
  const read = (row: Cells): unknown => {
    if (!fields) return inOrder(row[table.columns.length] as Record<string, unknown>, order);
    const record: Record<string, unknown> = {};
    for (let i = 0; i < fields.length; i++) {
      const [field, cell, own] = [fields[i] as string, row[columns[i] as number], kinds[i]];
      if (field === '__proto__' || (optional.has(field) && isEmpty(cell))) continue;
      record[field] = own ? toValue(cell, own, field, cellOptions) : guessValue(cell, cellOptions);
    }
    return record;
  };
  return kind === 'json[]' ? (row) => [read(row)] : read;
}

/** Keys that `order` lacks come last. */
function inOrder(record: Record<string, unknown>, order: string[]): Record<string, unknown> {
  if (Object.keys(record).every((key, place) => key === order[place])) return record;
  const known = order.filter((key) => Object.hasOwn(record, key));
  return { ...Object.fromEntries(known.map((key) => [key, null])), ...record };
}
