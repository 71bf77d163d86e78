import { getOrInsert } from '../collections';
import { type Image, isImage } from './image';
import { describeTensor, isTensor, type Tensor } from './tensor';

interface BaseValues {
  image: Image;
  tensor: Tensor;
  vector: Float32Array;
  number: number;
  string: string;
  boolean: boolean;
  json: unknown;
}

export type BaseKind = keyof BaseValues;

/** What a value is: `'image'`, a list (`'number[]'` or `[kind]`), or a record of kinds. */
export type Kind = BaseKind | `${BaseKind}[]` | readonly [Kind] | Fields;

/** Named kinds. A name that ends in `?` is optional, and `*` stands for any name. */
export interface Fields {
  readonly [name: string]: Kind;
}

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};

/** The TypeScript type of a kind. `Given` replaces some base types, as pipeline inputs do. */
export type ValueOf<K, Given = unknown> = K extends BaseKind
  ? K extends keyof Given
    ? Given[K]
    : BaseValues[K]
  : K extends `${infer Item}[]`
    ? ValueOf<Item, Given>[]
    : K extends readonly [infer Item]
      ? ValueOf<Item, Given>[]
      : ValuesOf<K, Given>;

export type ValuesOf<F, Given = unknown> = Flatten<
  { -readonly [N in keyof F as N extends `${string}?` ? never : N extends '*' ? string : N]: ValueOf<F[N], Given> } & {
    -readonly [N in keyof F as N extends `${infer Name}?` ? Name : never]?: ValueOf<F[N], Given>;
  }
>;

const IS_BASE: Record<BaseKind, (value: unknown) => boolean> = {
  image: isImage,
  tensor: isTensor,
  vector: (value) => value instanceof Float32Array,
  number: (value) => typeof value === 'number',
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  json: (value) => value !== undefined,
};

export const BASE_KINDS = Object.keys(IS_BASE) as BaseKind[];

export interface Field {
  name: string;
  kind: Kind;
  optional: boolean;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The kind of a list's items; `undefined` when it is no list. */
export function itemKind(kind: Kind): Kind | undefined {
  if (typeof kind === 'string') return kind.endsWith('[]') ? (kind.slice(0, -2) as BaseKind) : undefined;
  return Array.isArray(kind) ? kind[0] : undefined;
}

/** The named fields of a record; none for any other kind. */
export function fieldsOf(kind: Kind): Field[] {
  if (!isRecord(kind)) return [];
  return Object.entries(kind as Fields)
    .filter(([key]) => key !== '*')
    .map(([key, field]) => ({ name: key.replace(/\?$/, ''), kind: field, optional: key.endsWith('?') }));
}

/** Says what in a kind is not one, as a step that was written without types may have. */
export function findUnknownKind(kind: unknown, path: string): string | undefined {
  if (typeof kind === 'string' && Object.hasOwn(IS_BASE, kind.replace(/\[]$/, ''))) return undefined;
  if (Array.isArray(kind) && kind.length === 1) return findUnknownKind(kind[0], path);
  if (!isRecord(kind)) return `${path} is ${describeValue(kind)}, which is no kind.`;
  return Object.entries(kind)
    .map(([name, field]) => findUnknownKind(field, `${path}.${name}`))
    .find(Boolean);
}

const READABLE: Partial<Record<BaseKind, Fields>> = {
  image: { width: 'number', height: 'number' },
  tensor: { type: 'string', shape: 'number[]' },
};

/** What a reference may read from a kind, after a dot. */
export function membersOf(kind: Kind): Fields {
  if (itemKind(kind)) return { length: 'number' };
  return typeof kind === 'string' ? (READABLE[kind as BaseKind] ?? {}) : (kind as Fields);
}

export function memberKind(kind: Kind, name: string): Kind | undefined {
  if (kind === 'json') return 'json';
  if (/^\d+$/.test(name) && itemKind(kind)) return itemKind(kind);
  const members = membersOf(kind);
  return fieldsOf(members).find((field) => field.name === name)?.kind ?? members['*'];
}

/** Whether a value of one kind can serve as another. `json` passes here and is checked when it arrives. */
export function isAssignable(given: Kind, wanted: Kind): boolean {
  if (given === 'json' || wanted === 'json' || given === wanted) return true;
  const [givenItem, wantedItem] = [itemKind(given), itemKind(wanted)];
  if (givenItem && wantedItem) return isAssignable(givenItem, wantedItem);
  if (!isRecord(given) || !isRecord(wanted)) return false;
  return fieldsOf(wanted).every(({ name, kind, optional }) => {
    const field = memberKind(given, name);
    return field ? isAssignable(field, kind) : optional;
  });
}

export function describeKind(kind: Kind): string {
  const item = itemKind(kind);
  if (item) return `a list of ${describeKind(item).replace(/^an? /, '')}`;
  if (typeof kind !== 'string') return `{ ${Object.keys(kind).join(', ')} }`;
  return kind === 'json' ? 'a JSON value' : `${kind === 'image' ? 'an' : 'a'} ${kind}`;
}

export function describeValue(value: unknown): string {
  if (value === undefined) return 'missing';
  if (isTensor(value)) return `a tensor of ${describeTensor(value)}`;
  if (isImage(value)) return 'an image';
  if (Array.isArray(value)) return 'a list';
  if (isRecord(value)) {
    const type = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
    return type === 'Object' ? 'an object' : `${/^[AEIO]/.test(type) ? 'an' : 'a'} ${type}`;
  }
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 60)) : String(value).slice(0, 60);
}

/** A list may have hundreds of records of one kind, as a mesh does. */
const checkedFields = new WeakMap<object, Field[]>();

/** Says how a value departs from its kind, or gives `undefined` when it conforms. */
export function findMismatch(value: unknown, kind: Kind, path: string): string | undefined {
  const item = itemKind(kind);
  const conforms = item
    ? Array.isArray(value)
    : typeof kind === 'string'
      ? IS_BASE[kind as BaseKind](value)
      : isRecord(value);
  if (!conforms) return `${path} should be ${describeKind(kind)}, but is ${describeValue(value)}.`;
  if (item) {
    for (const [index, element] of (value as unknown[]).entries()) {
      const mismatch = findMismatch(element, item, `${path}[${index}]`);
      if (mismatch) return mismatch;
    }
  }
  if (!isRecord(kind)) return undefined;
  for (const field of getOrInsert(checkedFields, kind, () => fieldsOf(kind))) {
    const member = (value as Record<string, unknown>)[field.name];
    const mismatch =
      field.optional && member == null ? undefined : findMismatch(member, field.kind, `${path}.${field.name}`);
    if (mismatch) return mismatch;
  }
  return undefined;
}

/**
 * Rebuilds a value with each part of a base kind replaced. `replace` is called for all of them before
 * anything is awaited. Parts that depart from the kind stay, for `findMismatch` to report.
 */
export async function mapParts(
  value: unknown,
  kind: Kind,
  replace: (part: unknown, kind: BaseKind) => unknown,
): Promise<unknown> {
  const item = itemKind(kind);
  if (value == null) return value;
  if (item) return Array.isArray(value) ? Promise.all(value.map((part) => mapParts(part, item, replace))) : value;
  if (typeof kind === 'string') return replace(value, kind as BaseKind);
  if (!isRecord(value)) return value;
  const present = fieldsOf(kind).filter(({ name }) => name in value);
  const parts = await Promise.all(present.map((field) => mapParts(value[field.name], field.kind, replace)));
  return { ...value, ...Object.fromEntries(present.map(({ name }, i) => [name, parts[i]])) };
}
