import { describeValue, isRecord, toJson } from '@inferloom/core';
import { isNpy } from '@inferloom/formats/arrays/npy';
import { badRequest, fromBase64, readJson } from '@inferloom/serving';
import type { Column } from '../../types';
import type { Cell } from '../../values';
import type { InputReader } from '../input-reader';

const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;
const WHOLE = /^\s*-?\d{1,19}\s*$/;
/** How a .npy file starts, in base64. */
const NPY = 'k05VTVBZ';

const asNumber = (value: unknown): number | undefined =>
  ['number', 'bigint'].includes(typeof value) || (typeof value === 'string' && DECIMAL.test(value))
    ? Number(value)
    : undefined;

function asWhole(value: unknown): bigint | undefined {
  if (typeof value === 'bigint' || (typeof value === 'string' && WHOLE.test(value))) return BigInt(value);
  const number = asNumber(value);
  return Number.isSafeInteger(number) ? BigInt(number as number) : undefined;
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : toJson(value));

function asTensor(value: unknown, input: InputReader): Cell | undefined {
  // In an Arrow table, Konduit's arrays are ND4J's bytes.
  if (value instanceof Uint8Array) return isNpy(value) ? input.npy(value) : input.nd4j(value);
  if (typeof value !== 'string') return input.nested(value);
  if (value.startsWith(NPY)) return input.npy(fromBase64(value));
  if (/^\s*\[/.test(value)) return input.nested(readJson(new TextEncoder().encode(value), input.limits));
  return DECIMAL.test(value) ? input.nested(Number(value)) : undefined;
}

/** Text is base64. It is never a path or an address. */
const asBytes = (value: unknown): Uint8Array | undefined =>
  typeof value === 'string' ? fromBase64(value) : value instanceof Uint8Array ? value : undefined;

function asImage(value: unknown, input: InputReader): Cell | undefined {
  const bytes = asBytes(value);
  return bytes && input.image(bytes);
}

const asBoolean = (value: unknown): boolean | undefined =>
  /^(true|false)$/i.test(asText(value)) ? asText(value).toLowerCase() === 'true' : undefined;

type Reader = (value: unknown, input: InputReader) => Cell | undefined;

const READERS: Record<Column['type'], [wanted: string, read: Reader]> = {
  String: ['text', asText],
  Categorical: ['text', asText],
  Integer: ['a whole number', asWhole],
  Long: ['a whole number', asWhole],
  Time: ['milliseconds or text', (value) => asWhole(value) ?? asText(value)],
  Double: ['a number', asNumber],
  Float: ['a number', asNumber],
  Boolean: ['true or false', asBoolean],
  Bytes: ['base64', asBytes],
  Image: ["a picture's file in base64", asImage],
  NDArray: ['a number, nested arrays or a .npy file in base64', asTensor],
};

/** A value from JSON or Arrow as a cell of its column's type, or else of its own. */
export function toCell(value: unknown, type: Column['type'] | undefined, input: InputReader): Cell {
  if (value == null && type !== 'NDArray' && type !== 'Image') return null;
  if (!type) {
    if (value instanceof Uint8Array || typeof value !== 'object') return value as Cell;
    return isRecord(value) && !ArrayBuffer.isView(value) ? toJson(value) : input.nested(value);
  }
  const [wanted, read] = READERS[type];
  const cell = value == null ? undefined : read(value, input);
  if (cell !== undefined) return cell;
  throw badRequest(`This is ${describeValue(value)}, in a column of type ${type}.`, `Send ${wanted}.`);
}
