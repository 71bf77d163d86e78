// A pipeline's outputs as Arrow columns, typed before any row has run.
import { fieldsOf, isRecord, isTensor, itemKind, type Kind, type TensorSpec } from '@inferloom/core';
import * as arrow from '@uwdata/flechette';
import type { Output, Results } from '../scorer';
import { messageOf } from '../table';
import { fixedSize, plainJson, plainValue } from '../write/values';

/** An Arrow type, and the conversion of a value to what its builder takes. */
interface Encoder {
  type: arrow.DataType;
  convert(value: never): unknown;
}

const unchanged = (value: unknown): unknown => value;
const encoderOf = (type: arrow.DataType, convert: Encoder['convert'] = unchanged): Encoder => ({ type, convert });
const orNull = ({ convert }: Encoder, value: unknown): unknown => (value == null ? null : convert(value as never));

/** Spark has no unsigned integers. */
function elementEncoder({ type }: TensorSpec): Encoder {
  if (type === 'string') return encoderOf(arrow.utf8());
  if (type === 'bool') return encoderOf(arrow.bool(), Boolean);
  if (type === 'uint64') return encoderOf(arrow.utf8(), String);
  if (type === 'float64') return encoderOf(arrow.float64(), Number);
  if (type.startsWith('float')) return encoderOf(arrow.float32());
  return type === 'int64' || type === 'uint32' ? encoderOf(arrow.int64(), BigInt) : encoderOf(arrow.int32());
}

function listOf(item: Encoder): Encoder {
  const convert = (list: ArrayLike<unknown>): unknown =>
    item.convert === unchanged ? list : Array.from(list, (each) => orNull(item, each));
  return encoderOf(arrow.list(item.type), convert);
}

function kindEncoder(kind: Kind, spec: TensorSpec = { type: 'float64' }, isScalar = false): Encoder {
  const item = itemKind(kind);
  if (item) return listOf(kindEncoder(item));
  if (kind === 'tensor') {
    const element = elementEncoder(spec);
    const list = listOf(element);
    return isScalar
      ? encoderOf(element.type, ({ data }: { data: unknown[] }) => orNull(element, data[0]))
      : encoderOf(list.type, ({ data }: { data: never }) => list.convert(data));
  }
  if (isRecord(kind) && !('*' in kind) && fieldsOf(kind).length > 0) {
    const fields = fieldsOf(kind).map((field) => [field.name, kindEncoder(field.kind)] as const);
    const convert = (record: Record<string, unknown>): unknown =>
      Object.fromEntries(fields.map(([name, encoder]) => [name, orNull(encoder, record[name])]));
    return encoderOf(arrow.struct(Object.fromEntries(fields.map(([name, { type }]) => [name, type]))), convert);
  }
  if (kind === 'vector') return listOf(encoderOf(arrow.float32()));
  const type = { number: arrow.float64(), string: arrow.utf8(), boolean: arrow.bool() }[String(kind)];
  return type
    ? encoderOf(type)
    : encoderOf(arrow.utf8(), (value: unknown) => plainJson(value, isTensor(value) && value.shape.length === 0));
}

/** A column for each output, then one for the errors. */
export function encodeResults(outputs: Output[], batches: Results[]): Uint8Array {
  const gather = (type: arrow.DataType, read: (results: Results, row: number) => unknown): arrow.Column<unknown> =>
    arrow.columnFromValues(
      (add) => {
        for (const results of batches) for (let row = 0; row < results.columns.length; row++) add(read(results, row));
      },
      type,
      { useBigInt: true },
    );
  const columns = outputs.map((output): [string, arrow.Column<unknown>] => {
    const kind = output.isListOfOne ? (itemKind(output.kind) as Kind) : output.kind;
    const encoder = kindEncoder(kind, output.spec, fixedSize(output) === 1);
    return [output.title, gather(encoder.type, (results, row) => orNull(encoder, plainValue(output, results, row)))];
  });
  const errorColumn = gather(arrow.struct({ code: arrow.utf8(), message: arrow.utf8() }), ({ errors }, row) => {
    const error = errors.get(row);
    return error ? { code: error.code, message: messageOf(error) } : null;
  });
  return arrow.tableToIPC(arrow.tableFromColumns([...columns, ['', errorColumn]]), { format: 'stream' }) as Uint8Array;
}
