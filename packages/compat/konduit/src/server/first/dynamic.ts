// `POST /dynamicschema`, whose requests bring the types of their own columns.

import { isRecord, isTensor, quoted } from '@inferloom/core';
import { writeNpy } from '@inferloom/formats/arrays/npy';
import { checkItems } from '@inferloom/runtime/hosting/limits';
import { badRequest, truncated } from '@inferloom/serving/status';
import { COLUMN_TYPES, type FirstGeneration } from '../../types';
import type { Cell, Records } from '../../values';
import { forInput, type InputReader } from '../input-reader';
import { toCell } from './cells';
import { plainCell } from './json-response';

const FORM =
  'Send { "schema": { NAME: { COLUMN: { "fieldInfo": { "type": TYPE } } } }, "values": { NAME: { COLUMN: VALUE } } }.';

/** Each member of the schema, with its value. */
function pair(schema: unknown, values: unknown): [key: string, schema: unknown, value: unknown][] {
  if (!isRecord(schema) || !isRecord(values) || Object.keys(schema).length === 0)
    throw badRequest('The schema and the values should be objects, and not empty.', FORM);
  const keys = [...Object.keys(schema), ...Object.keys(values)];
  const lone = keys.find((key) => !Object.hasOwn(schema, key) || !Object.hasOwn(values, key));
  if (lone !== undefined) throw badRequest(`"${truncated(lone)}" is in only one of the schema and the values.`, FORM);
  return Object.entries(schema).map(([key, member]) => [key, member, values[key]]);
}

export function readDynamic(body: unknown, { inputNames }: FirstGeneration, input: InputReader): Records {
  const cellOf = ([name, column, value]: [string, unknown, unknown]): Cell =>
    forInput(name, () => {
      const given = isRecord(column) && isRecord(column.fieldInfo) ? column.fieldInfo.type : undefined;
      const type = COLUMN_TYPES.find((each) => typeof given === 'string' && each.toLowerCase() === given.toLowerCase());
      if (type) return toCell(value, type, input);
      throw badRequest('Its "fieldInfo" has no known type.', `The types are ${quoted(COLUMN_TYPES)}.`);
    });
  const { schema, values } = isRecord(body) ? body : ({} as Record<string, unknown>);
  const members = pair(schema, values);
  checkItems(members.length, input.limits);
  if (members.every(([name]) => inputNames.includes(name)))
    members.sort(([a], [b]) => inputNames.indexOf(a) - inputNames.indexOf(b));
  return members.map(([name, columns, cells]) =>
    isRecord(columns) && 'fieldInfo' in columns ? [cellOf([name, columns, cells])] : pair(columns, cells).map(cellOf),
  );
}

/** Each output's cells as a list. A tensor is a .npy file in base64. */
export function writeDynamic(records: Records, { outputNames }: FirstGeneration): object {
  const write = (cell: Cell): unknown => plainCell(isTensor(cell) ? writeNpy(cell) : cell);
  return Object.fromEntries(records.map((cells, index) => [outputNames[index] ?? index, cells.map(write)]));
}
