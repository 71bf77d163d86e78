// A pipeline's outputs as Arrow columns, typed before any row has run.
import { fieldsOf, isRecord, isTensor, itemKind, type Kind, type TensorSpec } from '@inferloom/core';
import * as arrow from '@uwdata/flechette';
import type { Column } from '../../rows/columns';
import { messageOf, type Results } from '../scorer';
import { fixedSize, type Output, plainJson, plainValue } from '../write/values';

/** An Arrow type, and the way from one of our values to what its builder takes. */
interface Form {
  type: arrow.DataType;
  convert(value: never): unknown;
}

const asItIs = (value: unknown): unknown => value;
const formOf = (type: arrow.DataType, convert: Form['convert'] = asItIs): Form => ({ type, convert });
const orNull = ({ convert }: Form, value: unknown): unknown => (value == null ? null : convert(value as never));

/** Spark has no unsigned integers. */
function elementForm({ type }: TensorSpec): Form {
  if (type === 'string') return formOf(arrow.utf8());
  if (type === 'bool') return formOf(arrow.bool(), Boolean);
  if (type === 'uint64') return formOf(arrow.utf8(), String);
  if (type.startsWith('float')) return formOf(type === 'float64' ? arrow.float64() : arrow.float32());
  return type === 'int64' || type === 'uint32' ? formOf(arrow.int64(), BigInt) : formOf(arrow.int32());
}

function listOf(item: Form): Form {
  const convert = (list: ArrayLike<unknown>): unknown =>
    item.convert === asItIs ? list : Array.from(list, (each) => orNull(item, each));
  return formOf(arrow.list(item.type), convert);
}

function kindForm(kind: Kind, spec: TensorSpec = { type: 'float64' }, isScalar = false): Form {
  const item = itemKind(kind);
  if (item) return listOf(kindForm(item));
  if (kind === 'tensor') {
    const element = spec.type === 'float64' ? formOf(arrow.float64(), Number) : elementForm(spec);
    const list = listOf(element);
    return isScalar
      ? formOf(element.type, ({ data }: { data: unknown[] }) => orNull(element, data[0]))
      : formOf(list.type, ({ data }: { data: never }) => list.convert(data));
  }
  if (isRecord(kind) && !('*' in kind) && fieldsOf(kind).length > 0) {
    const fields = fieldsOf(kind).map((field) => [field.name, kindForm(field.kind)] as const);
    const convert = (record: Record<string, unknown>): unknown =>
      Object.fromEntries(fields.map(([name, form]) => [name, orNull(form, record[name])]));
    return formOf(arrow.struct(Object.fromEntries(fields.map(([name, { type }]) => [name, type]))), convert);
  }
  if (kind === 'vector') return listOf(formOf(arrow.float32()));
  const type = { number: arrow.float64(), string: arrow.utf8(), boolean: arrow.bool() }[String(kind)];
  return type
    ? formOf(type)
    : formOf(arrow.utf8(), (value: unknown) => plainJson(value, isTensor(value) && value.shape.length === 0));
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
    const form = kindForm(
      output.isListOfOne ? (itemKind(output.kind) as Kind) : output.kind,
      output.spec,
      fixedSize(output) === 1,
    );
    const read = ({ columns, places }: Results, row: number): unknown =>
      columns[row]
        ? orNull(form, plainValue(output, columns[row][output.name] as Column, places[row] as number))
        : null;
    return [output.title, gather(form.type, read)];
  });
  const errors = gather(arrow.struct({ code: arrow.utf8(), message: arrow.utf8() }), ({ faults }, row) => {
    const fault = faults.get(row);
    return fault ? { code: fault.code, message: messageOf(fault) } : null;
  });
  return arrow.tableToIPC(arrow.tableFromColumns([...columns, ['', errors]]), { format: 'stream' }) as Uint8Array;
}
