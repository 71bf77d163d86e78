// DataVec's values and columns, and its conversions between them.
import { describeValue, suggest } from '@inferloom/core';
import { javaDecimal, javaRegex } from './java';
import { asNumber, invalidProcess, type Spec } from './spec';

/** A bigint is a Java int or long, and a number is a double or a float. */
export type Cell = string | number | bigint | boolean | null;

const TYPES = [
  'String',
  'Categorical',
  'Integer',
  'Long',
  'Time',
  'Double',
  'Float',
  'Boolean',
  'NDArray',
  'Bytes',
] as const;
const OTHER_NAMES: Record<string, string> = { Boloean: 'Boolean', Binary: 'Bytes' };

export interface Column {
  name: string;
  type: (typeof TYPES)[number];
  states?: string[];
  /** The schema's bounds on a number, or on the length of a text. */
  least?: number;
  most?: number;
  pattern?: RegExp;
  allowsInfinite?: boolean;
}

export function typeNamed(name: string): Column['type'] {
  const type = TYPES.find((each) => each === name || each === OTHER_NAMES[name]);
  if (type) return type;
  throw invalidProcess(`"${name}" is not a type of column.`);
}

export function readColumn(spec: Spec): Column {
  const type = typeNamed(spec.type.replace(/MetaData$/, ''));
  const bound = (...keys: string[]): number | undefined => keys.filter(spec.has).map(spec.number)[0];
  return {
    name: spec.text('name'),
    type,
    states: type === 'Categorical' ? spec.texts('stateNames') : undefined,
    least: bound('minAllowedValue', 'minLength', 'minValidTime'),
    most: bound('maxAllowedValue', 'maxLength', 'maxValidTime'),
    pattern: spec.has('regex') ? javaRegex(spec.text('regex'), 'whole') : undefined,
    allowsInfinite: spec.raw('allowInfinite') === true,
  };
}

export function findColumn(columns: readonly Column[], name: string): [index: number, column: Column] {
  const index = columns.findIndex((column) => column.name === name);
  if (index >= 0) return [index, columns[index] as Column];
  throw invalidProcess(`There is no column "${name}". ${suggest(name, namesOf(columns), 'columns')}`);
}

export const namesOf = (columns: readonly Column[]): string[] => columns.map(({ name }) => name);

/** A value that a process holds, such as a replacement. */
export function readWritable(spec: Spec): Cell {
  if (spec.type === 'NullWritable') return null;
  if (spec.type === 'BooleanWritable') return spec.raw('value') === true;
  if (spec.type === 'DoubleWritable') return spec.number('value');
  if (spec.type === 'FloatWritable') return Math.fround(spec.number('value'));
  if (/^(Int|Long|Byte)Writable$/.test(spec.type)) return spec.integer('value');
  if (spec.type !== 'Text') throw invalidProcess(`A value of the class ${spec.type} cannot be used.`);
  const saved = spec.raw('bytes');
  const bytes = saved instanceof Uint8Array ? saved : Uint8Array.from(atob(spec.text('bytes')), (c) => c.charCodeAt(0));
  return new TextDecoder().decode(bytes.subarray(0, spec.number('length')));
}

/** JSON has one kind of number, so the column says which of Java's it is. Text stays text, as from a CSV file. */
export function toCell(value: unknown, { type }: Column): Cell {
  if (typeof value !== 'number' && typeof value !== 'bigint') return value as Cell;
  if (type === 'Double') return Number(value);
  if (type === 'Float') return Math.fround(Number(value));
  if (type === 'String' || type === 'Categorical') return String(value);
  return Number.isSafeInteger(value) ? BigInt(value) : value;
}

export const wrongValue = (cell: Cell, { name }: Column, wanted: string): Error =>
  new Error(`"${name}" is ${describeValue(cell)}, not ${wanted}`);

export function toText(cell: Cell, column: Column): string {
  if (typeof cell === 'number') return javaDecimal(cell, column.type === 'Float');
  if (cell === null || typeof cell !== 'object') return String(cell ?? '');
  throw wrongValue(cell, column, 'text');
}

const doubleIn = (cell: Cell): number | undefined => (typeof cell === 'boolean' ? Number(cell) : asNumber(cell));

function integerIn(cell: Cell, bits: number): bigint | undefined {
  const isWhole = typeof cell === 'bigint' || (typeof cell === 'string' && /^[+-]?\d{1,20}$/.test(cell));
  return isWhole && BigInt.asIntN(bits, BigInt(cell)) === BigInt(cell) ? BigInt(cell) : undefined;
}

export function toDouble(cell: Cell, column: Column): number {
  const value = doubleIn(cell);
  if (value === undefined) throw wrongValue(cell, column, 'a number');
  return value;
}

/** As Java casts: a double is cut towards zero and held within the range, and a long wraps. */
export function toInteger(cell: Cell, column: Column, bits: 32 | 64): bigint {
  if (typeof cell === 'bigint' || typeof cell === 'boolean') return BigInt.asIntN(bits, BigInt(cell));
  if (typeof cell === 'number') {
    const limit = 2 ** (bits - 1);
    return cell >= limit ? BigInt(limit) - 1n : BigInt(Math.trunc(Math.max(cell, -limit)) || 0);
  }
  const value = integerIn(cell, bits);
  if (value === undefined) throw wrongValue(cell, column, 'an integer');
  return value;
}

export function isValid(cell: Cell, column: Column): boolean {
  const { type, states, pattern, least = -Infinity, most = Infinity } = column;
  // NaN is outside no bounds, and so passes, as it does in DataVec.
  const isWithin = (value?: number | bigint): boolean => value !== undefined && !(value < least || value > most);
  if (type === 'Double' || type === 'Float') {
    const value = doubleIn(cell);
    const round = type === 'Float' ? Math.fround : Number;
    if (value === undefined) return false;
    return (column.allowsInfinite && !Number.isFinite(value)) || !(value < round(least) || value > round(most));
  }
  if (type === 'Integer' || type === 'Long' || type === 'Time')
    return isWithin(integerIn(cell, type === 'Integer' ? 32 : 64));
  if (type !== 'String' && !states) return true;
  const text = toText(cell, column);
  return states ? states.includes(text) : isWithin(text.length) && (pattern?.test(text) ?? true);
}
