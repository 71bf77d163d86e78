import { ARRAY_OF, describeValue, isRecord, mapValues, toTensor } from '@inferloom/core';
import { badRequest, fromBase64, readJson } from '@inferloom/serving';
import { COORDINATES, sidesOf } from '../../shapes';
import { type Data, IMAGE_KEY, METADATA, type Value } from '../../values';
import { forInput, type InputReader } from '../input-reader';
import { readArray } from './arrays';

type Json = Record<string, unknown>;

const DOUBLE = '@Double';
/** A number such as `2.0`, as a member or as a list's first item. Strings are matched only to pass over them. */
const WHOLE_DOUBLE = /"[^"\\]*(?:\\.[^"\\]*)*"|(:\s*(?:\[\s*)?)(-?\d+(?:\.\d+)?[eE][+-]?\d+|-?\d+\.0+(?![\deE]))/g;

/** To Konduit `2` is an int64 and `2.0` a double, which parsing would forget. So the second is wrapped first. */
export function parseTyped(bytes: Uint8Array, { limits }: InputReader): unknown {
  const plain = readJson(bytes, limits);
  const text = new TextDecoder().decode(bytes);
  const marked = text.replace(WHOLE_DOUBLE, (token, before, number) =>
    number ? `${before}{"${DOUBLE}":${number}}` : token,
  );
  if (marked.length === text.length) return plain;
  return readJson(new TextEncoder().encode(marked), { ...limits, maxNesting: Infinity, maxValues: Infinity });
}

const isDouble = (json: unknown): json is Json => isRecord(json) && typeof json[DOUBLE] === 'number';
const isNumeric = (json: unknown): boolean => ['number', 'bigint'].includes(typeof json) || isDouble(json);

function wrong(key: string, json: unknown, wanted: string): never {
  throw badRequest(`"${key}" is ${describeValue(json)}.`, `Give ${wanted}.`);
}

const numberOf = (json: unknown, key: string): number =>
  isNumeric(json) ? Number(isDouble(json) ? json[DOUBLE] : json) : wrong(key, json, 'a number');

function numbersAt(json: Json, key: string): number[] {
  const list = json[key];
  return Array.isArray(list) ? list.map((item) => numberOf(item, key)) : wrong(key, list, 'a list of numbers');
}

const bytesAt = (json: Json, key: string): Uint8Array =>
  typeof json[key] === 'string' ? fromBase64(json[key]) : wrong(key, json[key], 'base64');

/** Reads Konduit's JSON forms, and notes whether the client knows those of tensors and pictures. */
export class JsonReader {
  hasTaggedForms = false;
  readonly #input: InputReader;

  constructor(input: InputReader) {
    this.#input = input;
  }

  data(json: unknown): Data {
    if (!isRecord(json)) throw badRequest(`This is ${describeValue(json)}.`, 'Send an object of named values.');
    return mapValues(json, (member, key) => this.member(key, member));
  }

  member(key: string, json: unknown): Value {
    return forInput(key, () => (checkKey(key) === METADATA ? this.data(json) : this.#value(json)));
  }

  #value(json: unknown): Value {
    if (Array.isArray(json)) return this.#list(json);
    if (isDouble(json)) return json[DOUBLE] as number;
    if (isRecord(json)) return this.#tagged(json) ?? shapeOf(json) ?? this.data(json);
    return Number.isSafeInteger(json) ? BigInt(json as number) : (json as Value);
  }

  #list(items: unknown[]): Value {
    if (items.every(isNumeric)) {
      const isWhole = items.every((item) => typeof item === 'bigint' || Number.isSafeInteger(item));
      return items.map((item) => (isWhole ? BigInt(item as number) : numberOf(item, 'An item')));
    }
    let first: unknown = items;
    while (Array.isArray(first)) [first] = first;
    const isTensor = Array.isArray(items[0]) && isNumeric(first);
    return isTensor ? this.#input.nested(items) : items.map((item) => this.#value(item));
  }

  #tagged(json: Json): Value | undefined {
    if ('@NDArrayType' in json || '@NDArrayDataBase64' in json) {
      this.hasTaggedForms = true;
      const [shape, bytes] = [numbersAt(json, '@NDArrayShape'), bytesAt(json, '@NDArrayDataBase64')];
      return readArray(json['@NDArrayType'], shape, bytes, this.#input);
    }
    if ('@ImageData' in json) {
      this.hasTaggedForms = true;
      return this.#input.image(bytesAt(json, '@ImageData'));
    }
    const base64 = ['@BytesBase64', '@ByteBufferBase64'].find((key) => key in json);
    if (base64) return bytesAt(json, base64);
    if ('@BytesArray' in json) {
      const bytes = numbersAt(json, '@BytesArray');
      const unexpected = bytes.find((byte) => !Number.isInteger(byte) || byte < -128 || byte > 127);
      return unexpected === undefined
        ? Uint8Array.from(bytes)
        : wrong('@BytesArray', unexpected, 'numbers from -128 to 127');
    }
    // Our own form, which the steps could not tell from a map.
    const { type, data } = json;
    if (typeof type !== 'string' || !Object.hasOwn(ARRAY_OF, type) || !Array.isArray(data) || !('shape' in json))
      return undefined;
    const elements = data.map((item) => (isDouble(item) ? item[DOUBLE] : item));
    return this.#input.counted(toTensor({ type, shape: numbersAt(json, 'shape'), data: elements }));
  }
}

export function checkKey(key: string): string {
  if (key !== IMAGE_KEY) return key;
  throw badRequest(`The key "${key}" is kept for the server's own use.`, 'Choose another.');
}

/** A box or a point, whose numbers are all doubles. */
function shapeOf(json: Json): Data | undefined {
  const sides = sidesOf(json);
  if (!sides && !(COORDINATES in json)) return undefined;
  const shape: Data = sides
    ? Object.fromEntries(sides.map((key) => [key, numberOf(json[key], key)]))
    : { [COORDINATES]: numbersAt(json, COORDINATES) };
  const [label, probability] = [json.label ?? json['@label'], json.probability ?? json['@probability']];
  if (label != null) shape.label = typeof label === 'string' ? label : wrong('label', label, 'text');
  if (probability != null) shape.probability = numberOf(probability, 'probability');
  return shape;
}
