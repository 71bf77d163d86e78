// Finds and reads the images, boxes and points among the second generation's values.
import {
  defineStep,
  failure,
  type Image,
  isImage,
  isRecord,
  options,
  quoted,
  type RunContext,
  type Tensor,
} from '@inferloom/core';
import type * as z from 'zod/mini';
import { COORDINATES, type NotedBox, type NotedPoint, sidesOf } from '../../shapes';
import { MAX_ITEMS, type Settings } from '../../vision-keys';
import { convert } from '../cells';
import { DATA, keysOf, lookUp } from '../data';

export type Data = Record<string, unknown>;
interface Types {
  image: Image;
  box: NotedBox;
  point: NotedPoint;
}
export type Type = keyof Types;

export const MAP_TO_MAP = { inputs: { data: DATA }, outputs: { data: DATA } } as const;

/** A step from one map of values to the next, whose options are the keys of a Konduit step. */
export const dataStep = <Keys extends z.core.$ZodLooseShape>(
  name: string,
  description: string,
  keys: Keys,
  run: (data: Data, settings: Settings<Keys>) => Data | Promise<Data>,
) =>
  defineStep({
    name: `konduit.${name}`,
    description,
    options: options(keys),
    ...MAP_TO_MAP,
    run: async ({ data }, context) => ({
      data: await run(data, (context as RunContext<Settings<Keys>, never, undefined>).options),
    }),
  });

/** Of a value, or of a list's first item. */
export function typeOf(value: unknown): Type | undefined {
  const item: unknown = Array.isArray(value) ? value[0] : value;
  if (isImage(item)) return 'image';
  if (!isRecord(item)) return undefined;
  return COORDINATES in item ? 'point' : sidesOf(item) && 'box';
}

export const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

/** The keys of all values of these types. An empty list may be of any. */
export const keysOfTypes = (data: Data, ...types: Type[]): string[] =>
  keysOf(data).filter((key) => isEmptyList(data[key]) || types.includes(typeOf(data[key]) as Type));

/** The key that a setting gives, or else that of the only value of the type. A single image comes before a list. */
export function findKey(data: Data, type: Type, setting: string, given: string | undefined): string {
  if (given) return given;
  const all = keysOfTypes(data, type);
  const filled = all.filter((key) => !isEmptyList(data[key]));
  const single = filled.filter((key) => isImage(data[key]));
  const keys = [single, filled, all].find(({ length }) => length > 0) ?? [];
  if (keys.length === 1) return keys[0] as string;
  if (keys.length > 1)
    throw failure(
      'invalid-input',
      `The ${type} could be any of ${quoted(keys)}.`,
      `Send one, or set the step's "${setting}".`,
    );
  throw failure('invalid-input', `There is no ${type} among ${quoted(keysOf(data)) || 'the values'}.`, 'Send one.');
}

export const imageAt = (data: Data, key: string): Image => convert(lookUp(data, key), 'image', `"${key}"`) as Image;

export const tensorAt = (data: Data, key: string): Tensor => convert(lookUp(data, key), 'tensor', `"${key}"`);

/** A list's items, or a value alone as a list of one. */
export function listAt<T extends Type>(data: Data, key: string, type: T): Types[T][] {
  const value = lookUp(data, key);
  if (!Array.isArray(value)) return [convert(value, type, `"${key}"`) as Types[T]];
  if (value.length <= MAX_ITEMS) return convert(value, `${type}[]`, `"${key}"`) as Types[T][];
  const reason = `"${key}" has ${value.length} items, over the limit of ${MAX_ITEMS}.`;
  throw failure('over-limit', reason, "Send fewer, or raise the detector's threshold.");
}

/** A list if the original is one, and otherwise its only item. */
export const shapedLike = (original: unknown, items: unknown[]): unknown =>
  Array.isArray(original) ? items : items[0];

/** A step's results, after those of the values that it keeps. */
export function withOthers(results: Data, data: Data, keeps: boolean, consumed: readonly string[] = []): Data {
  const others = keeps ? Object.entries(data).filter(([key]) => !consumed.includes(key)) : [];
  return { ...Object.fromEntries(others), ...results };
}
