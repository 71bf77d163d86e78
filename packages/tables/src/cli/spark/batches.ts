// Spark's Arrow batches as the trainer's.
import { failure } from '@inferloom/core';
import type { Column } from '@inferloom/train/batch';
import { MAX_WIDTH } from '@inferloom/train/limits';
import { type Batch as ArrowBatch, Type, tableFromIPC } from '@uwdata/flechette';

type Cells = ArrowBatch<unknown>;
type Numbers = ArrayLike<number>;

export interface ArrowRows {
  count: number;
  /** The numbers in each column's first row. */
  widths: number[];
  /** A null is NaN or the empty text. A vector that is null, or not of the `width` given, is all NaN. */
  read(place: number, name: string, from: number, to: number, width?: number): Column;
}

/** The numbers that are made dense at once. */
const MAX_ELEMENTS = 2 ** 24;

export const rowsAtOnce = (width: number): number => Math.max(1, Math.floor(MAX_ELEMENTS / width));

/** `bytes` are a stream of one batch. */
export function arrowRows(bytes: Uint8Array): ArrowRows {
  const table = tableFromIPC(bytes, { useBigInt: true });
  const columns = table.children.map(({ data }) => data[0] as Cells);
  return {
    count: table.numRows,
    widths: columns.map((cells) => (isVector(cells) ? lengthAt(cells, 0) : 1)),
    read(place, name, from, to, width) {
      const cells = columns[place] as Cells;
      if (isVector(cells)) return vectorsOf(cells, name, from, to, width);
      const values = cells.slice(from, to) as ArrayLike<unknown>;
      if (isText(cells)) return { name, texts: Array.from(values, (text) => String(text ?? '')) };
      return { name, numbers: toDoubles(values) };
    },
  };
}

const isText = ({ type }: Cells): boolean => type.typeId === Type.Utf8 || type.typeId === Type.LargeUtf8;
const isVector = ({ type }: Cells): boolean => type.typeId === Type.Struct || type.typeId === Type.List;

const toDoubles = (values: ArrayLike<unknown>): Float64Array =>
  values instanceof Float64Array ? values : Float64Array.from(values, (value) => Number(value ?? Number.NaN));

/** An ML vector is a struct of a type, a size, indices and values. A dense one has only values, as an array does. */
function partsOf(cells: Cells): { sizes?: Cells; indices?: Cells; values: Cells } {
  if (cells.type.typeId === Type.List) return { values: cells };
  const [, sizes, indices, values] = cells.children as Cells[];
  return { sizes, indices, values: values as Cells };
}

function lengthAt(cells: Cells, row: number): number {
  if (cells.nullCount > 0 && !cells.isValid(row)) return 0;
  const { sizes, values } = partsOf(cells);
  return (sizes?.at(row) as number | null) ?? Number(values.offsets[row + 1]) - Number(values.offsets[row]);
}

function vectorsOf(cells: Cells, name: string, from: number, to: number, wanted?: number): Column {
  const width = wanted ?? checkedWidth(cells, name, from, to);
  const { indices, values } = partsOf(cells);
  const isRegular = (row: number): boolean => lengthAt(cells, row) === width;
  let isDense = !indices || indices.nullCount === indices.length;
  for (let row = from; isDense && row < to; row++) isDense = isRegular(row);
  if (isDense) {
    const all = (values.children[0] as Cells).slice(Number(values.offsets[from]), Number(values.offsets[to]));
    return { name, width, numbers: toDoubles(all as ArrayLike<unknown>) };
  }
  const numbers = new Float64Array((to - from) * width);
  for (let row = from, at = 0; row < to; row++, at += width) {
    if (!isRegular(row)) {
      numbers.fill(Number.NaN, at, at + width);
      continue;
    }
    const [own, places] = [toDoubles(values.at(row) as Numbers), indices?.at(row) as Numbers | null];
    if (!places) numbers.set(own, at);
    else for (let i = 0; i < places.length; i++) numbers[at + (places[i] as number)] = own[i] as number;
  }
  return { name, width, numbers };
}

function checkedWidth(cells: Cells, name: string, from: number, to: number): number {
  const width = lengthAt(cells, 0);
  if (width > MAX_WIDTH) {
    const reason = `Column "${name}" has ${width} numbers a row, and the limit is ${MAX_WIDTH}.`;
    throw failure('over-limit', reason, 'Use fewer features.');
  }
  for (let row = from; row < to; row++) {
    const length = lengthAt(cells, row);
    if (length === 0)
      throw failure('invalid-input', `In a row, column "${name}" is null or empty.`, 'Leave the row out.');
    if (length !== width) {
      const reason = `Column "${name}" has ${width} numbers in some rows, and ${length} in others.`;
      throw failure('invalid-input', reason, 'Make them alike.');
    }
  }
  return width;
}
