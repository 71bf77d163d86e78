// The Arrow reader trusts every length in a file. So, like JSON, a file is measured before it is parsed.

import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Limits } from '@inferloom/serving/limits';
import { Type } from '@uwdata/flechette';

const MAGIC = 'ARROW1';
const [SCHEMA, DICTIONARY_BATCH, RECORD_BATCH] = [1, 2, 3];
const CONTINUES = -1;
/** How many numbers take the memory of one parsed column or batch. */
const OBJECT_VALUES = 64;

const READ_TYPES: number[] = [
  ...[Type.Null, Type.Bool, Type.Int, Type.Float, Type.Decimal, Type.Date, Type.Timestamp],
  ...[Type.Utf8, Type.LargeUtf8, Type.Binary, Type.LargeBinary, Type.List, Type.LargeList, Type.FixedSizeList],
];

/** A FlatBuffers table. A read past the end of its message throws. */
class Table {
  readonly view: DataView;
  readonly #start: number;

  /** `pointer` is where the offset to it is. */
  constructor(view: DataView, pointer: number) {
    this.view = view;
    this.#start = pointer + view.getUint32(pointer, true);
  }

  /** Where a field is, or 0. */
  at(field: number): number {
    const layout = this.#start - this.view.getInt32(this.#start, true);
    const slot = 4 + 2 * field;
    const offset = slot < this.view.getInt16(layout, true) ? this.view.getInt16(layout + slot, true) : 0;
    if (offset < 0) throw new Error('a field is out of place');
    return offset && this.#start + offset;
  }

  byte = (field: number): number => this.at(field) && this.view.getUint8(this.at(field));
  long = (field: number): number => this.at(field) && longAt(this.view, this.at(field));

  table(field: number): Table {
    if (!this.at(field)) throw new Error('a part is missing');
    return new Table(this.view, this.at(field));
  }

  vector(field: number, itemBytes: number): { start: number; length: number } {
    const pointer = this.at(field);
    if (!pointer) return { start: 0, length: 0 };
    const start = pointer + this.view.getUint32(pointer, true) + 4;
    const length = this.view.getUint32(start - 4, true);
    if (start + length * itemBytes > this.view.byteLength) throw new Error('a list runs past the end');
    return { start, length };
  }

  *items(field: number, itemBytes: number): Generator<number> {
    const { start, length } = this.vector(field, itemBytes);
    for (let i = 0; i < length; i++) yield start + i * itemBytes;
  }
}

const longAt = (view: DataView, position: number): number => Number(view.getBigUint64(position, true));

/** An Arrow file is a stream between a magic number and a footer. */
function streamOf(bytes: Uint8Array): Uint8Array {
  if (String.fromCharCode(...bytes.subarray(0, MAGIC.length)) !== MAGIC) return bytes;
  const end = bytes.length - MAGIC.length - 4;
  if (String.fromCharCode(...bytes.subarray(-MAGIC.length)) !== MAGIC) throw new Error('it is cut off');
  return bytes.subarray(8, Math.max(8, end - new DataView(bytes.buffer, bytes.byteOffset).getUint32(end, true)));
}

/** Gives the messages of a file or a stream, as a stream that is safe to parse. */
export function measureArrow(bytes: Uint8Array, { maxValues, maxNesting }: Limits): Uint8Array {
  let values = 0;
  function count(more: number): void {
    values += more;
    if (values > maxValues) throw overLimit(`The table has over ${maxValues} values.`, '--max-values');
  }
  const countText = (table: Table, field: number): void => count(table.vector(field, 1).length / 8);

  function visitMetadata(table: Table, field: number): void {
    for (const pointer of table.items(field, 4)) {
      count(OBJECT_VALUES);
      for (const text of [0, 1]) countText(new Table(table.view, pointer), text);
    }
  }

  function visitColumns(parent: Table, field: number, depth: number): void {
    if (depth > maxNesting) throw overLimit(`A column is nested over ${maxNesting} deep.`, '--max-nesting');
    for (const pointer of parent.items(field, 4)) {
      const column = new Table(parent.view, pointer);
      const type = column.byte(2);
      if (!READ_TYPES.includes(type))
        throw new Error(`a column's type is ${Object.entries(Type).find(([, id]) => id === type)?.[0] ?? 'not known'}`);
      count(OBJECT_VALUES);
      countText(column, 0);
      if (type === Type.Timestamp) countText(column.table(3), 1);
      visitColumns(column, 5, depth + 1);
      visitMetadata(column, 6);
    }
  }

  function visitBatch(batch: Table, bodyBytes: number): void {
    const { view } = batch;
    if (batch.at(3)) throw new Error('it is compressed');
    for (const node of batch.items(1, 16)) {
      count(OBJECT_VALUES + longAt(view, node));
      // Every value takes a bit, but in a column that is all null.
      if (longAt(view, node) > 8 * bytes.length) throw new Error('a column is longer than the file could hold');
    }
    for (const buffer of batch.items(2, 16))
      if (longAt(view, buffer) + longAt(view, buffer + 8) > bodyBytes) throw new Error('a buffer runs past the end');
    count(batch.vector(2, 16).length + batch.vector(4, 8).length);
  }

  // A copy, so that its buffers are aligned.
  const stream = new Uint8Array(streamOf(bytes));
  const whole = new DataView(stream.buffer);
  let position = 0;
  while (position < stream.length) {
    const start = position + (whole.getInt32(position, true) === CONTINUES ? 8 : 4);
    const length = whole.getUint32(start - 4, true);
    if (length === 0) break;
    if (start + length > stream.length) throw new Error('it is cut off, or is not Arrow');
    const message = new Table(new DataView(stream.buffer, start, length), 0);
    const [type, header, bodyBytes] = [message.byte(1), message.table(2), message.long(3)];
    // Before version 4, buffers were described otherwise.
    if (!message.at(0) || message.view.getInt16(message.at(0), true) < 3) throw new Error('it is of an old version');
    if (type === SCHEMA) {
      visitColumns(header, 1, 1);
      visitMetadata(header, 2);
    } else if (type === RECORD_BATCH) visitBatch(header, bodyBytes);
    else if (type === DICTIONARY_BATCH) visitBatch(header.table(1), bodyBytes);
    else throw new Error('it is not a table');
    visitMetadata(message, 4);
    count(OBJECT_VALUES);
    position = start + length + bodyBytes;
  }
  if (position > stream.length) throw new Error('it is cut off');
  return stream.subarray(0, position);
}
