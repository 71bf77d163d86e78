// Konduit converts a value to whatever its reader takes.

import {
  castTensor,
  choice,
  count,
  describeValue,
  failure,
  type Image,
  isImage,
  isTensor,
  type Kind,
  optional,
  type Tensor,
  toJson,
  toTensor,
} from '@inferloom/core';
import { tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import * as z from 'zod/mini';
import { readBox, readPoint } from '../shapes';
import { tryParseJson } from '../values';

const BASE_TYPES = [
  'tensor',
  'image',
  'number',
  'integer',
  'string',
  'boolean',
  'bytes',
  'json',
  'box',
  'point',
] as const;
type BaseType = (typeof BASE_TYPES)[number];
export type CellType = BaseType | `${BaseType}[]`;

export const cellType = choice<CellType>(...BASE_TYPES, ...BASE_TYPES.map((type) => `${type}[]` as const));
export const cellTypes = z.record(z.string(), cellType);

/** A step that takes a list of boxes or points also takes one alone. */
export const kindOf = (type: CellType): Kind =>
  type.replace('integer', 'number').replace(/bytes|(box|point).*/, 'json') as Kind;

export type Share = [index: number, count: number];
export const share = optional('`[i, n]` takes record i of every n. By default, all.', z.tuple([z.int(), count]));
export const isIn = (record: number, [index, every]: Share = [0, 1]): boolean => record % every === index;

export const RECORDS = [['json']] as const;

const writeBytes = tensorWriter({ layout: 'nhwc', colour: 'rgb', mean: 0, scale: 1, type: 'uint8' });

/** As Pillow and `imread` give an image to NumPy: rows, columns, and red, green and blue. */
const pixelsOf = (image: Image): Tensor => ({
  type: 'uint8',
  shape: [image.height, image.width, 3],
  data: writeBytes(image).data,
});

function scalarOf(cell: unknown): unknown {
  const value = isTensor(cell) && cell.data.length === 1 ? cell.data[0] : cell;
  return typeof value === 'string' && value.trim() !== '' && !Number.isNaN(Number(value)) ? Number(value) : value;
}

/** Converts bigints to numbers, where that is exact. */
export function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return Array.isArray(value) ? value.map(plain) : value;
}

const READERS: Record<BaseType, (cell: unknown) => unknown> = {
  tensor(cell) {
    if (isTensor(cell)) return cell;
    if (isImage(cell)) return pixelsOf(cell);
    const value = typeof cell === 'string' ? tryParseJson(cell) : cell;
    return value === undefined ? undefined : toTensor(value);
  },
  image: (cell) => (isImage(cell) ? cell : undefined),
  number(cell) {
    const value = scalarOf(cell);
    return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
  },
  integer: (cell) => (Number.isSafeInteger(READERS.number(cell)) ? READERS.number(cell) : undefined),
  string(cell) {
    if (cell instanceof Uint8Array) return new TextDecoder().decode(cell);
    if (isTensor(cell)) return cell.data.length === 1 ? String(cell.data[0]) : undefined;
    if (isImage(cell)) return undefined;
    return typeof cell === 'object' ? toJson(cell) : String(cell);
  },
  boolean(cell) {
    const word = typeof cell === 'object' && !isTensor(cell) ? '' : String(scalarOf(cell)).toLowerCase();
    return ['true', '1'].includes(word) || (['false', '0'].includes(word) ? false : undefined);
  },
  bytes(cell) {
    if (typeof cell === 'string') return new TextEncoder().encode(cell);
    if (Array.isArray(cell)) return castTensor(toTensor(cell), 'uint8').data;
    return cell instanceof Uint8Array ? cell : undefined;
  },
  // The first generation passes lists and dicts as text.
  json: (cell) => (typeof cell === 'string' && /^\s*[[{]/.test(cell) ? tryParseJson(cell) : cell),
  box: readBox,
  point: readPoint,
};

const WANTED: Record<BaseType, string> = {
  tensor: 'a tensor, a number or nested lists of numbers',
  image: 'a picture',
  number: 'a number',
  integer: 'a whole number below 2^53',
  string: 'text',
  boolean: 'true or false',
  bytes: 'bytes',
  json: 'valid JSON',
  box: 'a box of finite numbers, with "@x1", "@x2", "@y1" and "@y2", or "@cx", "@cy", "@h" and "@w"',
  point: 'a point with two finite numbers as "@Coords"',
};

export function convert(cell: unknown, type: 'tensor', name: string): Tensor;
export function convert(cell: unknown, type: CellType, name: string): unknown;
export function convert(cell: unknown, type: CellType, name: string): unknown {
  const base = type.replace('[]', '') as BaseType;
  if (base !== type && Array.isArray(cell)) return cell.map((item) => convert(item, base, `An item of ${name}`));
  const value = cell == null || base !== type ? undefined : READERS[base](cell);
  if (value !== undefined) return value;
  const remedy = base === type ? `Send ${WANTED[base]}.` : `Send a list, each item ${WANTED[base]}.`;
  throw failure('invalid-input', `${name} is ${describeValue(cell)}.`, remedy);
}
