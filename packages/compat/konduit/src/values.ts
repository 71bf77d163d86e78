// The values that a server exchanges with a translated pipeline.
import type { Image, Tensor } from '@inferloom/core';

/** An image's file. The worker decodes it, under the server's limits. */
export class ImageFile {
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }
}

/** A `number` is a double, a `bigint` a whole number and a `Uint8Array` bytes. An image comes back as an `Image`. */
export type Cell = string | number | bigint | boolean | null | Uint8Array | Tensor | Image | ImageFile;
export type Records = Cell[][];

export type Value = Cell | Value[] | Data;
export interface Data {
  [key: string]: Value;
}

/** In pixels of the image as it was sent. */
export interface DetectedObject {
  /** Which image of the batch. */
  exampleNumber: number;
  centerX: number;
  centerY: number;
  width: number;
  height: number;
  confidence: number;
  predictedClass: number;
  label: string;
}

export interface Response<Values> {
  values: Values;
  objects?: DetectedObject[];
}

export const METADATA = '@Metadata';
/** The key of the placeholder that replaces an image. Its value is the index in the request's list. */
export const IMAGE_KEY = '@picture';

const isPlainObject = (value: unknown): value is Data => Object.prototype.toString.call(value) === '[object Object]';

/** Rebuilds lists and maps, with each part for which `replace` gives something replaced. */
export function mapValues(value: unknown, replace: (part: object) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapValues(item, replace));
  const replaced = replace(value);
  if (replaced !== undefined || !isPlainObject(value)) return replaced ?? value;
  // The elements of a tensor or an image are not traversed, which would also force a lazy tensor to compute them.
  if ('data' in value && (Array.isArray(value.shape) || typeof value.width === 'number')) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapValues(member, replace)]));
}

/** The inputs of a run, for a config that was translated with `served`. */
export function toInputs(given: Records | Data): Record<string, unknown> {
  const pictures: Uint8Array[] = [];
  const values = mapValues(given, (part) =>
    part instanceof ImageFile ? { [IMAGE_KEY]: pictures.push(part.bytes) - 1 } : undefined,
  );
  return { '@request': { values, pictures } };
}

export function fromOutputs<Values extends Records | Data>(outputs: Record<string, unknown>): Response<Values> {
  return outputs['@response'] as Response<Values>;
}

/** `undefined` for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
