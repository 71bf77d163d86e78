// Transforms that choose, name and order columns.
import { type Action, addColumn, type Readers } from './action';
import { type Cell, type Column, findColumn, readWritable, typeNamed } from './cells';
import { invalidProcess, type Spec } from './spec';

const indicesOf = (spec: Spec, key: string, columns: Column[]): number[] =>
  spec.texts(key).map((name) => findColumn(columns, name)[0]);

const select = (columns: Column[], indices: number[]): Action => ({
  columns: indices.map((index) => columns[index] as Column),
  apply: (row) => indices.map((index) => row[index] as Cell),
});

function othersThan(indices: number[], columns: Column[]): number[] {
  const named = new Set(indices);
  return [...columns.keys()].filter((index) => !named.has(index));
}

function newNames(spec: Spec, key: string, count: number): string[] {
  const names = spec.texts(key);
  if (names.length === count) return names;
  throw invalidProcess(`It has ${names.length} new names for ${count} columns.`);
}

export const COLUMN_TRANSFORMS: Readers = {
  RemoveColumnsTransform: (spec, columns) =>
    select(columns, othersThan(indicesOf(spec, 'columnsToRemove', columns), columns)),
  RemoveAllColumnsExceptForTransform: (spec, columns) =>
    select(
      columns,
      [...new Set(indicesOf(spec, 'columnsToKeep', columns))].sort((a, b) => a - b),
    ),
  ReorderColumnsTransform(spec, columns) {
    const first = indicesOf(spec, 'newOrder', columns);
    return select(columns, [...first, ...othersThan(first, columns)]);
  },
  RenameColumnsTransform(spec, columns) {
    const indices = indicesOf(spec, 'oldNames', columns);
    const names = newNames(spec, 'newNames', indices.length);
    const renamed = columns.map((column, index) => ({ ...column, name: names[indices.indexOf(index)] ?? column.name }));
    return { columns: renamed, apply: (row) => row };
  },
  DuplicateColumnsTransform(spec, columns) {
    const copied = new Set(indicesOf(spec, 'columnsToDuplicate', columns));
    // DataVec hands out the new names in the schema's order, whatever that of the list.
    const names = newNames(spec, 'newColumnNames', copied.size);
    const indices = [...columns.keys()].flatMap((index) => (copied.has(index) ? [index, index] : index));
    const { columns: doubled, apply } = select(columns, indices);
    const name = (column: Column, at: number): Column =>
      indices[at] === indices[at - 1] ? { ...column, name: names.shift() as string } : column;
    return { columns: doubled.map(name), apply };
  },
  AddConstantColumnTransform(spec, columns) {
    const value = readWritable(spec.spec('fixedValue'));
    const type = typeNamed(spec.text('newColumnType'));
    // DataVec makes a column of two categories for a boolean.
    const made = type === 'Boolean' ? { type: 'Categorical' as const, states: ['true', 'false'] } : { type };
    return addColumn(spec, columns, made, { names: [], read: String }, () => value);
  },
};
