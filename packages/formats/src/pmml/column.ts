import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import * as m from './maths';
import { chosen, type Element, parseNumber, toNumber } from './xml';

export type DataType = 'string' | 'boolean' | 'integer' | 'float' | 'double';

export const DATA_TYPES: Record<string, DataType> = {
  string: 'string',
  boolean: 'boolean',
  integer: 'integer',
  float: 'float',
  double: 'double',
};

/** A field's value in each record. Whatever the type, it is a number: text is its code in the `Vocabulary`. */
export interface Column {
  value: Value;
  type: DataType;
  /** It may hold text that the file never mentions, all of which has one code. */
  isOpen?: boolean;
  /** The values of an ordinal text field, least first. */
  order?: string[];
}

export const typeOf = (element: Element, fallback?: DataType): DataType =>
  chosen(DATA_TYPES, element, 'dataType', fallback);

/** A code for each text in the file, so that the graph handles strings only at its two ends. */
export class Vocabulary {
  /** The empty text is the missing one. */
  readonly #codes = new Map([['', 0]]);

  get texts(): string[] {
    return [...this.#codes.keys()];
  }

  /** What a value in the file stands for in a column of this type. */
  literal(text: string, type: DataType): number {
    if (type === 'boolean') return truthOf(text) ?? invalid(`"${text}" is not a boolean`);
    if (type === 'float') return Math.fround(parseNumber(text));
    if (type !== 'string') return toNumber(text) ?? truthOf(text) ?? parseNumber(text);
    if (!this.#codes.has(text)) this.#codes.set(text, this.#codes.size);
    return this.#codes.get(text) || m.MISSING;
  }
}

function truthOf(text: string): number | undefined {
  if (/^(true|1(\.0)?)$/i.test(text)) return 1;
  return /^(false|0(\.0)?)$/i.test(text) ? 0 : undefined;
}

export function numberIn({ value, type }: Column): Value {
  return type === 'string' ? unsupported('arithmetic on a text field') : value;
}

export function converted(column: Column, type: DataType): Column {
  if (type === column.type) return column;
  if (type === 'string' || column.type === 'string') return unsupported(`a cast from ${column.type} to ${type}`);
  return { type, value: type === 'float' ? m.toSingle(column.value) : column.value };
}

const WIDEST_LAST: DataType[] = ['boolean', 'integer', 'float', 'double', 'string'];

export const commonType = (operands: Column[]): DataType =>
  WIDEST_LAST.findLast((type) => operands.some((each) => each.type === type)) ?? 'double';
