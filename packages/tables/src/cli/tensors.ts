// Converts cells to the tensors of a batch.
import {
  allocate,
  describeTensor,
  type ElementType,
  failure,
  fitsShape,
  isRecord,
  joinTensors,
  quoted,
  sizeOf,
  type Tensor,
  type TensorSpec,
} from '@inferloom/core';
import type { Column } from '../rows/columns';
import { type CellOptions, isEmpty, isList, notA, parseJsonCell, toNumber, toText } from './cells';
import { widthOf } from './choose-columns';
import { CHOOSE_COLUMNS, explainEmptyFeature, holdsLists } from './guess-columns';
import { parsePlainNumber } from './numbers';
import { badRow, type Cells, type Layout } from './table';

/** Builds one input's column for a batch. A row that fails is not counted, and the next takes its place. */
export interface ColumnBuilder {
  set(index: number, row: Cells, numbers?: Float64Array): void;
  finish(count: number): Column;
}

/** The limit on a sparse vector's dense size, since a few bytes can describe a huge one. */
const MAX_ELEMENTS = 2 ** 24;

/** Makes a builder for a number of rows. */
export function tensorBuilder(
  table: Layout,
  places: number[],
  spec: TensorSpec,
  cellOptions: CellOptions,
): (rows: number) => ColumnBuilder {
  const { type } = spec;
  const names = places.map((place) => table.columns[place] as string);
  const convert = converterTo(type, cellOptions);
  if (places.some((place) => holdsLists(table, place))) return listBuilder(places, names, spec, convert);

  const width = places.length;
  const shape = shapeFor(spec, table.rowShape && sizeOf(table.rowShape) === width ? table.rowShape : [width]);
  if (!shape) {
    const reason = `The model takes ${describeTensor(spec)}, and a row has ${width} values: ${quoted(names)}.`;
    throw failure('tensor-mismatch', reason + explainEmptyFeature(table, places), CHOOSE_COLUMNS);
  }
  const isFloat = type.startsWith('float');
  const mark = (cellOptions.decimal ?? '.').charCodeAt(0);
  const isWholeRow = width === table.columns.length && places.every((place, index) => place === index);
  const mayCopy =
    isWholeRow && isFloat && [Float32Array, Float64Array].some((array) => table.sample[0] instanceof array);
  return (rows) => {
    const data = allocate(type, rows * width) as Float32Array;
    return {
      set(index, row, numbers) {
        if (mayCopy) return data.set(row as Float32Array, index * width);
        for (let i = 0, at = index * width; i < width; i++, at++) {
          const cell = row[places[i] as number];
          if (numbers && typeof cell === 'number') {
            data[at] = numbers[cell] as number;
            continue;
          }
          const quick = isFloat && typeof cell === 'string' ? parsePlainNumber(cell, mark) : Number.NaN;
          data[at] = Number.isNaN(quick) ? (convert(cell, names[i] as string) as number) : quick;
        }
      },
      finish: (count) => ({ type, shape, data: count === rows ? data : data.slice(0, count * width) }),
    };
  };
}

type Converter = (cell: unknown, column: string) => unknown;

/** For cells that are lists, which may differ in length from row to row. */
function listBuilder(places: number[], names: string[], spec: TensorSpec, convert: Converter): () => ColumnBuilder {
  const { type } = spec;
  const width = widthOf(spec);
  return () => {
    const rows: Tensor[] = [];
    return {
      set(index, row) {
        const only = row[places[0] as number];
        if (places.length === 1 && isEmpty(only)) throw notA('a list', only, names[0] as string);
        const parts = places.map((place, i) =>
          flatten(parseJsonCell(row[place], names[i] as string), names[i] as string, convert, type),
        );
        const joined = parts.length === 1 ? undefined : parts.flatMap((part) => Array.from(part.elements));
        const { shape: own, elements } = joined ? { shape: [joined.length], elements: joined } : (parts[0] as Flat);
        const shape = shapeFor(spec, own);
        if (!shape)
          throw badRow(
            `The model takes ${describeTensor(spec)}, and this row has [${own}].`,
            `Give it ${width ?? 'the right number of'} values.`,
          );
        // Still a plain array, which `joinTensors` copies into a typed one.
        rows[index] = { type, shape, data: elements as Tensor['data'] };
      },
      finish(count) {
        const all = rows.slice(0, count);
        const shape = all[0]?.shape ?? [1];
        const isAlike = all.every(
          (row) => row.shape.length === shape.length && row.shape.every((length, axis) => length === shape[axis]),
        );
        if (!isAlike || count === 0) return all.map((row) => joinTensors([row], row.shape));
        return { ...joinTensors(all, [count, ...shape]), shape };
      },
    };
  };
}

interface Flat {
  shape: number[];
  elements: ArrayLike<unknown>;
}

function flatten(cell: unknown, column: string, convert: Converter, type: ElementType): Flat {
  if ((cell instanceof Float64Array || cell instanceof Float32Array) && type.startsWith('float'))
    return { shape: [cell.length], elements: cell };
  if (!isList(cell) && isRecord(cell)) return flatten(densify(cell, column), column, convert, type);
  const shape: number[] = [];
  let level = [cell];
  while (isList(level[0]) && shape.length < 32) {
    const { length } = level[0];
    if (!level.every((item) => isList(item) && item.length === length)) throw notA('lists of one length', cell, column);
    shape.push(length);
    level = level.flatMap((item) => Array.from(item as unknown[]));
  }
  return { shape: shape.length > 0 ? shape : [1], elements: level.map((element) => convert(element, column)) };
}

/** Spark's vectors: `values` alone, or with `size` and `indices`. */
function densify(cell: Record<string, unknown>, column: string): ArrayLike<unknown> {
  const { size, indices, values } = cell;
  if (isList(values) && indices == null) return values;
  if (!isList(values) || !isList(indices) || !Number.isInteger(size) || Number(size) < 0 || Number(size) > MAX_ELEMENTS)
    throw notA('a list of numbers', cell, column);
  const dense = new Float64Array(size as number);
  for (let i = 0; i < indices.length; i++) {
    if (!((indices[i] as number) in dense) || typeof values[i] !== 'number')
      throw notA('a sparse vector', cell, column);
    dense[indices[i] as number] = values[i] as number;
  }
  return dense;
}

/** A row's own shape if the model takes it, with or without a batch dimension; or else the model's shape of that size. */
function shapeFor(spec: TensorSpec, own: number[]): number[] | undefined {
  const unchanged = [[1, ...own], own].find((shape) => fitsShape(shape, spec));
  if (unchanged) return unchanged;
  const wanted = (spec.shape ?? []).map((length, axis) => length ?? (axis === 0 ? 1 : null));
  const free = sizeOf(own) / sizeOf(wanted.map((length) => length ?? 1));
  const shape = wanted.map((length) => length ?? free);
  // Three channels first and three channels last have the same size, and mixing them up would go unnoticed.
  const [from, to] = [own, shape].map((each) => each.filter((length) => length !== 1)) as [number[], number[]];
  const isReordered = from.length > 1 && to.length > 1 && String(from) !== String(to);
  return Number.isInteger(free) && sizeOf(shape) === sizeOf(own) && !isReordered ? shape : undefined;
}

function converterTo(type: ElementType, cellOptions: CellOptions): Converter {
  if (type === 'string') return toText;
  if (type.startsWith('float')) return (cell, column) => toNumber(cell, column, cellOptions);
  const probe = allocate(type, 1) as Record<number, unknown>;
  return (cell, column) => {
    const isWide = type.endsWith('64');
    const isExact =
      isWide && (typeof cell === 'bigint' || (typeof cell === 'string' && /^\s*-?\d{1,20}\s*$/.test(cell)));
    const number = isExact ? BigInt(cell as string) : toNumber(cell, column, cellOptions);
    if (!isExact && !Number.isSafeInteger(number)) throw notA(type, cell, column);
    const value = isWide ? BigInt(number) : number;
    probe[0] = value;
    if (probe[0] !== value || (type === 'bool' && value > 1)) throw notA(type, cell, column);
    return value;
  };
}
