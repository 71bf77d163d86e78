import { type Cell, type Column, findColumn } from './cells';
import type { Spec } from './spec';

export interface Action {
  /** The columns after this action. */
  columns: Column[];
  /** It may change the row in place. `undefined` removes the row. */
  apply(row: Cell[]): Cell[] | undefined;
}

/** Parsers by DataVec's class names. Each takes the saved settings and the columns before the action. */
export type Readers<T = Action> = Record<string, (spec: Spec, columns: Column[]) => T>;

/** Changes the values of `columnName`. With no `made`, the column keeps its type and bounds. */
export function mapColumn(
  spec: Spec,
  columns: Column[],
  made: Omit<Column, 'name'> | undefined,
  change: (cell: Cell, column: Column) => Cell,
): Action {
  const [index, column] = findColumn(columns, spec.text('columnName'));
  return {
    columns: made ? columns.with(index, { ...made, name: column.name }) : columns,
    apply(row) {
      row[index] = change(row[index] as Cell, column);
      return row;
    },
  };
}

/** Puts several columns in the place of `columnName`. */
export function expandColumn(
  spec: Spec,
  columns: Column[],
  made: Column[],
  expand: (cell: Cell, column: Column) => Cell[],
): Action {
  const [index, column] = findColumn(columns, spec.text('columnName'));
  return {
    columns: columns.toSpliced(index, 1, ...made),
    apply: (row) => row.toSpliced(index, 1, ...expand(row[index] as Cell, column)),
  };
}

/** Adds `newColumnName` at the end, made from the named columns. */
export function addColumn<T>(
  spec: Spec,
  columns: Column[],
  made: Omit<Column, 'name'>,
  from: { names: string[]; read(cell: Cell, column: Column): T },
  combine: (values: T[]) => Cell,
): Action {
  const sources = from.names.map((name) => findColumn(columns, name));
  return {
    columns: [...columns, { ...made, name: spec.text('newColumnName') }],
    apply(row) {
      row.push(combine(sources.map(([index, column]) => from.read(row[index] as Cell, column))));
      return row;
    },
  };
}
