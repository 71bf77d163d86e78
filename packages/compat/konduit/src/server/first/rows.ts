import { describeValue, isRecord, type Port, quoted, suggest, toJson } from '@inferloom/core';
import { badRequest, truncated } from '@inferloom/serving/status';
import type { Column, FirstGeneration } from '../../types';
import type { Cell, Records } from '../../values';
import { forInput, type InputReader } from '../input-reader';
import { toCell } from './cells';

type Row = Record<string, unknown>;
type Columns = (Pick<Column, 'name'> & Partial<Column>)[];

const FORMS = 'Send an object keyed by column, an array of those, or an array of rows.';

const isList = (value: unknown): boolean => Array.isArray(value) || ArrayBuffer.isView(value);

/** The records of a JSON body, or of the rows of an Arrow table. */
export function readRows(body: unknown, config: FirstGeneration, input: InputReader, ports: Port[] = []): Records {
  const { inputNames, inputColumns } = config;
  if (!isRecord(body) && !Array.isArray(body)) throw badRequest(`The body is ${describeValue(body)}.`, FORMS);
  if (Object.keys(body).length === 0) throw badRequest('The body has no values.', FORMS);
  const cellOf = (name: string, value: unknown, type?: Column['type']): Cell =>
    forInput(name, () => toCell(value, type, input));
  if (isRecord(body) && inputNames.length > 1 && inputNames.every((name) => Object.hasOwn(body, name)))
    return inputNames.map((name) => [cellOf(name, body[name])]);
  if (Array.isArray(body) && isOneTensor(body, inputColumns))
    return [[cellOf(inputNames[0] as string, body, 'NDArray')]];

  const rows: unknown[] = Array.isArray(body) && body.some((row) => row && typeof row === 'object') ? body : [body];
  if (config.keepsNames && rows.every(isRecord)) return rows.map((row) => [toJson(row)]);
  const columns: Columns = inputColumns.length > 0 ? inputColumns : columnsIn(rows[0], ports);
  return rows.map((row, index) => {
    const values = valuesOf(row, index, columns, inputNames);
    return columns.map(({ name, type }, column) => cellOf(name, values[column], type));
  });
}

/** Where the config names no columns: the row's keys, in the order of a model's inputs if they are those. */
function columnsIn(row: unknown, ports: Port[]): Columns {
  const [keys, wanted] = [Object.keys(row ?? {}), ports.map(({ name }) => name)];
  const areInputs = keys.length === wanted.length && wanted.every((name) => keys.includes(name));
  return (areInputs ? wanted : keys).map((name) => ({ name }));
}

/** Nested arrays that cannot be rows of these columns. */
function isOneTensor(body: unknown[], columns: Column[]): boolean {
  const [first] = body;
  if (columns.length === 0) return Array.isArray(first) && first.some(isList);
  if (columns.length > 1 || columns[0]?.type !== 'NDArray' || isRecord(first)) return false;
  return !Array.isArray(first) || first.length !== 1;
}

function valuesOf(row: unknown, index: number, columns: Columns, inputNames: string[]): unknown[] {
  const names = columns.map(({ name }) => name);
  if (Array.isArray(row)) {
    if (row.length === names.length) return row;
    const reason = `Row ${index} has ${row.length} values, for ${names.length} columns.`;
    throw badRequest(reason, `The columns are ${quoted(names.map(truncated))}.`);
  }
  if (!isRecord(row)) throw badRequest(`Row ${index} is ${describeValue(row)}.`, FORMS);
  const keys = Object.keys(row);
  // The one column may go by the name of its input.
  if (names.length === 1 && keys.length === 1 && ['default', ...inputNames].includes(keys[0] as string))
    return Object.values(row);
  checkNames(row, names);
  return names.map((name) => row[name]);
}

/** An extra key is ignored, as in Konduit. If a column is missing too, it is reported as a likely typo. */
function checkNames(row: Row, names: string[]): void {
  const missing = names.filter((name) => !Object.hasOwn(row, name)).map(truncated);
  if (missing.length === 0) return;
  const known = new Set(names);
  const unexpected = Object.keys(row).find((key) => !known.has(key));
  if (unexpected === undefined)
    throw badRequest(`There is no value for ${quoted(missing)}.`, 'Give every column; null is a missing value.');
  const shown = truncated(unexpected);
  throw badRequest(`There is no column "${shown}".`, suggest(shown, missing, 'missing columns'));
}
