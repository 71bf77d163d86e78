import { choice, describeValue, isRecord, type KeyPath, nearest, suggest, validate } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Diagnostics } from './diagnostics';

/** The keys of a map in a Konduit file, in camelCase. */
export type Keys = Record<string, z.ZodMiniType>;
type Values<K extends Keys> = { [Key in keyof K]?: z.output<K[Key]> };

/** For a key that does not affect results, and for one that is read as a section of its own. */
export const anything = z.unknown();
export const text = z.string().check(z.minLength(1));
/** YAML reads a label such as 0 as a number, and Java took it as text. */
export const word = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
export const words = z.array(word);
export const flag = z.boolean();
export const port = z.int().check(z.gte(0), z.lte(65535));
export const keyOf = <Name extends string>(table: Record<Name, unknown>) => choice(...(Object.keys(table) as Name[]));
export const mapOf = <Schema extends z.ZodMiniType>(schema: Schema) => z.record(z.string(), schema);

export const normaliseKey = (key: string): string => key.replaceAll('_', '').toLowerCase();
const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Java takes a number or a flag in quotes, and YAML's older words for true and false. */
function unquoted(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (/^(true|yes|on|false|no|off)$/i.test(value)) return /^(true|yes|on)$/i.test(value);
  return /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

/** The value of a key in either spelling, before its map has been read. */
export function peek(map: unknown, key: string): unknown {
  const entries = Object.entries(isRecord(map) ? map : {});
  return entries.find(([name]) => normaliseKey(name) === normaliseKey(key))?.[1] ?? undefined;
}

/** Names the nearest step type, if one is near, and lists them all. */
export const suggestType = (tag: string, names: string[]): string =>
  [...new Set([suggest(tag, names, 'types'), suggest('', names, 'types')])].join(' ');

/**
 * One map of a file. Its keys may be in snake_case or camelCase, while those of users' own maps inside it stay as they
 * are. A faulty value is reported and then counts as absent, so that the rest is checked too.
 */
export class Section<K extends Keys> {
  readonly value: Values<K> = {};
  readonly path: KeyPath;
  readonly diagnostics: Diagnostics;
  readonly #written = new Map<string, string>();
  readonly #isSnake: boolean;

  constructor(given: unknown, keys: K, path: KeyPath, diagnostics: Diagnostics, isSnake = false) {
    this.path = path;
    this.diagnostics = diagnostics;
    if (given != null && !isRecord(given)) {
      diagnostics.add(path, `This is ${describeValue(given)}.`, 'Write a map of keys.');
      diagnostics.silence(path);
    }
    // Java writes every key that is not set as null, and the Python SDK tags every map with its class.
    const entries = Object.entries(isRecord(given) ? given : {}).filter(
      ([name, value]) => value != null && (name !== '@type' || name in keys),
    );
    this.#isSnake = isSnake || entries.some(([name]) => name.includes('_'));
    const known = new Map(Object.keys(keys).map((key) => [normaliseKey(key), key]));
    for (const [name, value] of entries.filter(([each]) => known.has(normaliseKey(each)))) {
      const key = known.get(normaliseKey(name)) as string;
      const earlier = this.#written.get(key);
      if (earlier) diagnostics.add([...path, name], `This is the same key as "${earlier}".`, 'Keep one.');
      this.#written.set(key, name);
      const schema = keys[key] as z.ZodMiniType;
      const read = validate(schema, schema.safeParse(value).success ? value : unquoted(value));
      diagnostics.addFaults([...path, name], read.faults);
      if (read.faults.length === 0) Object.assign(this.value, { [key]: read.value });
    }
    for (const [name] of entries) if (!known.has(normaliseKey(name))) this.#reportUnknown(name, Object.keys(keys));
  }

  /** Konduit ignores unknown keys. A likely typo changes the meaning, so it is an error. Others are notices. */
  #reportUnknown(name: string, keys: string[]): void {
    const free = keys.filter((key) => !this.#written.has(key) && !key.startsWith('@'));
    const near = nearest(normaliseKey(name), free.map(normaliseKey));
    const meant = free.find((key) => normaliseKey(key) === near);
    const [at, reason] = [[...this.path, name], `Unknown key "${name}".`];
    if (meant) {
      this.diagnostics.add(at, reason, `Did you mean "${this.spell(meant)}"?`);
      this.#written.set(meant, name);
    } else {
      const spelt = keys.map((key) => this.spell(key));
      this.diagnostics.notice(at, `${reason} It has no effect.`, suggest('', spelt, 'keys'));
    }
  }

  /** A key as the file spells it, or in the file's case style if it is absent. */
  spell(key: string): string {
    return this.#written.get(key) ?? (this.#isSnake ? snake(key) : key);
  }

  at(key: keyof K & string, ...rest: KeyPath): KeyPath {
    return [...this.path, this.spell(key), ...rest];
  }

  /** Whether the key is present, even with an invalid value. */
  has(key: keyof K & string): boolean {
    return this.#written.has(key);
  }

  fault(key: keyof K & string, reason: string, remedy: string): undefined {
    return this.diagnostics.add(this.at(key), reason, remedy);
  }

  notice(key: keyof K & string, reason: string, remedy: string): undefined {
    return this.diagnostics.notice(this.at(key), reason, remedy);
  }

  need<Key extends keyof K & string>(key: Key, what: string): Values<K>[Key] {
    if (!this.has(key)) this.fault(key, 'This is missing.', `Add it, with ${what}.`);
    return this.value[key];
  }

  /** The map under a key, which is empty when the key is absent. */
  child<Inner extends Keys>(key: keyof K & string, keys: Inner): Section<Inner> {
    const child = new Section(this.value[key], keys, this.at(key), this.diagnostics, this.#isSnake);
    if (this.has(key)) Object.assign(this.value, { [key]: child.value });
    return child;
  }

  /** The maps under a key, by the user's names for them. */
  children<Inner extends Keys>(key: keyof K & string, keys: Inner): Map<string, Section<Inner>> {
    const children = Object.entries(this.value[key] ?? {}).map(
      ([name, given]) => [name, new Section(given, keys, this.at(key, name), this.diagnostics, this.#isSnake)] as const,
    );
    const values = Object.fromEntries(children.map(([name, { value }]) => [name, value]));
    if (this.has(key)) Object.assign(this.value, { [key]: values });
    return new Map(children);
  }
}
