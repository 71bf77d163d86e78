import { InferloomError, isTensor, reasonOf, type Tensor, unstack } from '@inferloom/core';
import { widthOf } from '@inferloom/graph/tensor/bytes';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import { badRequest, type Limits } from '@inferloom/serving';
import * as arrow from '@uwdata/flechette';
import type { FirstGeneration } from '../../types';
import { type Cell, ImageFile, type Records } from '../../values';
import { measureArrow } from './arrow-measure';
import { columnName } from './result';

type Batch = arrow.Batch<unknown> & { stride?: number; dictionary?: arrow.Column<unknown> };

/** Damaged offsets would give each row a list or a text of any length. */
function checkBatch({ length, offsets, values, children, type, dictionary }: Batch): void {
  const [child] = (children ?? []) as Batch[];
  const held = child?.length ?? values?.length ?? 0;
  let end = 0;
  for (let i = 0; offsets && length > 0 && i <= length; i++) {
    const next = Number(offsets[i]);
    if (!(next >= end && next <= held)) throw new Error('its offsets are out of order');
    end = next;
  }
  if (type.typeId === arrow.Type.FixedSizeList && !(type.stride >= 0 && type.stride * length <= held))
    throw new Error('a list runs past the end');
  for (const inner of child ? [child] : (dictionary?.data ?? [])) checkBatch(inner as Batch);
}

/** The rows of a file or a stream, keyed by column. A list of bytes is a list, and binary data a `Uint8Array`. */
export function readArrowRows(bytes: Uint8Array, limits: Limits): Record<string, unknown>[] {
  try {
    const table = arrow.tableFromIPC(measureArrow(bytes, limits), { useBigInt: true });
    // pandas stores its index as a column.
    const columns = table.names.flatMap((name, index) =>
      /^__index_level_\d+__$/.test(name) ? [] : [{ name, column: table.getChildAt(index) }],
    );
    for (const { column } of columns) {
      if (column.length !== table.numRows) throw new Error('its columns differ in length');
      for (const batch of column.data) checkBatch(batch as Batch);
    }
    const tooLarge = `The table's values are over the limit of ${limits.maxTensorBytes / 1e6} MB.`;
    let held = 0;
    const read = ({ name, column }: (typeof columns)[number], row: number): [string, unknown] => {
      const value = column.at(row);
      // A dictionary stores a value once, and each row that uses it gets a copy.
      held += (value as string | null)?.length ?? 0;
      if (held > limits.maxTensorBytes) throw overLimit(tooLarge, '--max-tensor-mb');
      if (!(value instanceof Uint8Array)) return [name, value];
      return [name, 'children' in column.type ? Array.from(value) : value.slice()];
    };
    const rows = { length: columns.length > 0 ? table.numRows : 0 };
    return Array.from(rows, (_, row) => Object.fromEntries(columns.map((column) => read(column, row))));
  } catch (thrown) {
    if (thrown instanceof InferloomError) throw thrown;
    const remedy = 'Send an uncompressed file or stream of numbers, text, bytes, times or lists.';
    throw badRequest(`The Arrow table cannot be read: ${reasonOf(thrown)}`, remedy, thrown);
  }
}

function elementOf(type: Tensor['type']): arrow.DataType {
  if (type === 'string') return arrow.utf8();
  if (type === 'bool') return arrow.bool();
  if (type.startsWith('float')) return type === 'float64' ? arrow.float64() : arrow.float32();
  return arrow.int((8 * widthOf(type)) as 8, type.startsWith('int'));
}

const typeOf = ({ type, shape }: Tensor): arrow.DataType =>
  shape.reduceRight((item) => arrow.list(item), elementOf(type));

const listsOf = (tensor: Tensor): unknown =>
  tensor.shape.length > 1 ? unstack(tensor).map(listsOf) : tensor.shape.length === 1 ? tensor.data : tensor.data[0];

/** Plain values of any types can share a column. Others must be alike. */
function formOf(cell: Cell): string {
  if (isTensor(cell)) return `${cell.type} tensors of rank ${cell.shape.length}`;
  return typeof cell === 'object' ? 'bytes' : 'plain values';
}

function columnOf(cells: Cell[]): arrow.Column<unknown> {
  const filled = cells.filter((cell) => cell !== null);
  const [first] = filled;
  const forms = [...new Set(filled.map(formOf))];
  if (forms.length > 1) {
    const reason = `A column of the result has both ${forms[0]} and ${forms[1]}, which Arrow cannot hold.`;
    throw badRequest(reason, 'Ask for JSON.');
  }
  const values = cells.map((cell) => (isTensor(cell) ? listsOf(cell) : cell instanceof ImageFile ? cell.bytes : cell));
  if (isTensor(first)) return arrow.columnFromArray(values, typeOf(first));
  if (typeof first === 'object') return arrow.columnFromArray(values, arrow.binary());
  const has = (type: string): boolean => cells.some((cell) => typeof cell === type);
  const each = (cast: (cell: Cell) => unknown): unknown[] => cells.map((cell) => (cell === null ? null : cast(cell)));
  if (has('string')) return arrow.columnFromArray(each(String), arrow.utf8());
  if (has('number')) return arrow.columnFromArray(each(Number), arrow.float64());
  return arrow.columnFromArray(values, typeof first === 'bigint' ? arrow.int64() : arrow.bool());
}

const fileOf = (columns: [string, arrow.Column<unknown>][]): Uint8Array =>
  arrow.tableToIPC(arrow.tableFromColumns(columns), { format: 'file' }) as Uint8Array;

export function writeArrowRows(records: Records, config: FirstGeneration): Uint8Array {
  const columnAt = (index: number): Cell[] => records.map((cells) => cells[index] ?? null);
  return fileOf((records[0] ?? []).map((_, index) => [columnName(config, index), columnOf(columnAt(index))]));
}

/** A row for each item of the first axis, as nested lists. */
export function writeArrowColumn(name: string, tensor: Tensor): Uint8Array {
  const rows = tensor.shape.length > 0 ? unstack(tensor) : [tensor];
  return fileOf([
    [name, arrow.columnFromArray(rows.map(listsOf), typeOf({ ...tensor, shape: tensor.shape.slice(1) }))],
  ]);
}
