// The saved form of a DataVec process: objects that are tagged with their Java class, in one of three ways.
import { failure, isRecord } from '@inferloom/core';
import { parseYaml } from '@inferloom/core/config/yaml';
import { visit } from 'yaml';
import { numberIn } from '../rows';

export const invalidProcess = (reason: string): Error =>
  failure('invalid-config', reason, "Give what the TransformProcess's toJson or toYaml wrote.");

/** JSON is YAML too, and this reader keeps every digit of a long. Old YAML has its classes as tags. */
export function parseSaved(text: string): unknown {
  const document = parseYaml(text, { intAsBigInt: true });
  const [error] = document.errors;
  if (error) throw invalidProcess(`It is neither JSON nor YAML: ${error.message.split(/:?\n/)[0]}.`);
  visit(document, { Map: (_, map) => void (map.tag && map.set('@class', map.tag)) });
  return document.toJS();
}

/** One object. Each getter refuses a field that is missing or of another type. */
export class Spec {
  /** Its class, without the package. */
  readonly type: string;
  readonly #fields: Record<string, unknown>;

  constructor(node: unknown, type?: string) {
    if (!isRecord(node)) throw invalidProcess(`${type ?? 'An action, a column or a condition'} is not an object.`);
    const [only, ...others] = Object.entries(node);
    const isWrapped = !type && only && others.length === 0 && isRecord(only[1]);
    const name = isWrapped ? only[0] : (node['@class'] ?? type);
    if (typeof name !== 'string') throw invalidProcess('An object has no "@class".');
    // Someone's own class may have the name of one of DataVec's.
    this.type = name.replace(/^org\.datavec\..*\./, '');
    this.#fields = isWrapped ? (only[1] as Record<string, unknown>) : node;
  }

  has = (key: string): boolean => this.#fields[key] != null;

  raw = (key: string): unknown => this.#fields[key];

  text = (key: string): string => this.#read(key, 'text', asText);

  number = (key: string): number => this.#read(key, 'a number', asNumber);

  integer = (key: string): bigint => this.#read(key, 'a whole number', asInteger);

  texts = (key: string): string[] => this.list(key, asText);

  spec = (key: string): Spec => this.#read(key, 'an object', (node) => (isRecord(node) ? new Spec(node) : undefined));

  specs = (key: string): Spec[] => this.list(key, (node) => new Spec(node));

  list<T>(key: string, convert: (value: unknown) => T | undefined): T[] {
    return this.#read(key, 'a list of the right values', (value) => {
      const items = Array.isArray(value) ? value.map(convert) : [undefined];
      return items.includes(undefined) ? undefined : (items as T[]);
    });
  }

  map(key: string): Map<string, string> {
    return this.#read(key, 'a map of text', (value) => {
      const isText = isRecord(value) && Object.values(value).every((member) => typeof member === 'string');
      return isText ? new Map(Object.entries(value as Record<string, string>)) : undefined;
    });
  }

  /** Looks up the field's value in `table`. */
  choice<T>(key: string, table: Record<string, T>): T {
    const pick = (name: unknown): T | undefined =>
      typeof name === 'string' && Object.hasOwn(table, name) ? table[name] : undefined;
    return this.#read(key, `one of ${Object.keys(table).join(', ')}`, pick);
  }

  #read<T>(key: string, wanted: string, convert: (value: unknown) => T | undefined): T {
    const value = convert(this.#fields[key]);
    if (value === undefined) throw invalidProcess(`${this.type} needs ${wanted} as "${key}".`);
    return value;
  }
}

export const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Jackson writes NaN and the infinities as text. */
export function asNumber(value: unknown): number | undefined {
  if (typeof value === 'string') return numberIn(value);
  return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
}

export const asInteger = (value: unknown): bigint | undefined =>
  typeof value === 'bigint' || Number.isSafeInteger(value) ? BigInt(value as number) : undefined;
