// The binary form of values: docs/guides/server.md has its layout.
import { mapValues } from '../collections';
import { failure } from '../errors';
import { type Image, isImage } from './image';
import { isRecord } from './kinds';
import { storageOf } from './storage';
import { ARRAY_OF, lazyTensor, type PlaneRecipe, type Tensor } from './tensor';

export const WIRE_TYPE = 'application/vnd.inferloom';

/** "ILM1", read as a little-endian word. */
const MARK = 0x314d4c49;
const PREFIX_BYTES = 8;
const ARRAYS = Object.entries(ARRAY_OF).filter(([type]) => !['float16', 'bool', 'string'].includes(type));

/** Each run of bytes starts where any typed array may. */
const aligned = (length: number): number => Math.ceil(length / 8) * 8;

/** A placeholder in the JSON header for a value that JSON cannot hold. */
interface Tagged {
  $: string;
  length: number;
  value: unknown;
}

export function encodeValue(root: unknown): Uint8Array<ArrayBuffer> {
  const runs: { bytes: number; write(target: Uint8Array): void }[] = [];
  const sent = new Map<unknown, number>();
  const members = (record: object) => mapValues(record as Record<string, unknown>, visit);

  function visit(value: unknown): unknown {
    if (value === undefined) return { $: 'undefined' };
    if (typeof value === 'bigint') return { $: 'bigint', value: String(value) };
    if (Object.is(value, -0)) return { $: 'number', value: '-0' };
    if (typeof value === 'number' && !Number.isFinite(value)) return { $: 'number', value: String(value) };
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return Array.from(value, visit);
    // The items of a forEach may all read one frame.
    if (sent.has(value)) return { $: 'same', value: sent.get(value) };
    const { recipe, images } = storageOf(value as Tensor, 'images') ?? {};
    if (recipe) return { $: 'planes', value: visit({ recipe, images }) };
    if (ArrayBuffer.isView(value)) {
      const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      sent.set(value, runs.push({ bytes: bytes.length, write: (target) => target.set(bytes) }) - 1);
      const [type] = ARRAYS.find(([, Kind]) => value instanceof Kind) ?? ['uint8'];
      return { $: type, length: (value as Uint8Array).length };
    }
    if (isImage(value)) {
      const { data, ...rest } = value;
      const tagged = { $: 'image', value: members(rest) };
      sent.set(value, runs.push({ bytes: (data.length / 4) * 3, write: (target) => dropAlpha(data, target) }) - 1);
      return tagged;
    }
    if (Object.prototype.toString.call(value) !== '[object Object]') {
      const reason = `A ${value.constructor.name} cannot cross the network.`;
      throw failure('invalid-input', reason, 'Use plain data, typed arrays, tensors and images.');
    }
    return '$' in value ? { $: 'record', value: members(value) } : members(value);
  }

  const header = new TextEncoder().encode(JSON.stringify(visit(root)));
  let at = aligned(PREFIX_BYTES + header.length);
  const message = new Uint8Array(runs.reduce((total, { bytes }) => total + aligned(bytes), at));
  new Uint32Array(message.buffer, 0, 2).set([MARK, header.length]);
  message.set(header, PREFIX_BYTES);
  for (const { bytes, write } of runs) {
    write(message.subarray(at, at + bytes));
    at += aligned(bytes);
  }
  return message;
}

/** Limits for an untrusted message. Each is called before memory is allocated, and throws to refuse the message. */
export interface WireGuard {
  header(json: Uint8Array): void;
  picture(width: number, height: number): void;
  /** For bytes that the message stands for and does not hold: a value sent once and used again. */
  repeat(bytes: number): void;
  /** For a tensor of images, which is made from them when a step reads it. */
  planes(shape: number[]): void;
  /** For any other tensor. One with no elements can still have a long side. */
  tensor(shape: number[]): void;
}

const damaged = (fault: string, cause?: unknown): Error =>
  failure('invalid-input', `This is not inferloom's binary form: ${fault}.`, 'Check how it was written.', cause);

/** Typed arrays in the result are views of the message, where its alignment allows. */
export function decodeValue(given: Uint8Array, guard?: WireGuard): unknown {
  const message = given.byteOffset % 8 === 0 ? given : new Uint8Array(given);
  const [mark, length = 0] =
    message.length < PREFIX_BYTES ? [] : new Uint32Array(message.buffer, message.byteOffset, 2);
  if (mark !== MARK) throw damaged('it does not start with "ILM1"');
  let at = PREFIX_BYTES;
  const take = (bytes: number): Uint8Array => {
    if (!Number.isSafeInteger(bytes) || bytes < 0 || at + bytes > message.length) throw damaged('it is cut off');
    const run = message.subarray(at, at + bytes);
    at += aligned(bytes);
    return run;
  };
  const received: (ArrayBufferView | Image)[] = [];
  const members = (record: unknown): Record<string, unknown> => {
    if (!isRecord(record)) throw damaged('a record is missing');
    return mapValues(record, visit);
  };

  function readRecord(json: unknown): Record<string, unknown> {
    const record = members(json);
    const isShaped = Array.isArray(record.shape) && (ArrayBuffer.isView(record.data) || record.type === 'string');
    if (isShaped && typeof record.type === 'string') guard?.tensor(record.shape as number[]);
    return record;
  }

  function readImage(fields: Record<string, unknown>): Image {
    const { width, height } = fields as unknown as Image;
    if (![width, height].every((side) => Number.isInteger(side) && side > 0)) throw damaged('a picture has no size');
    guard?.picture(width, height);
    return { ...fields, width, height, data: addAlpha(take(width * height * 3)) };
  }

  function readArray({ $: type, length }: Tagged): ArrayBufferView {
    const Kind = ARRAYS.find(([name]) => name === type)?.[1] as Uint8ArrayConstructor | undefined;
    if (!Kind || !Number.isInteger(length)) throw damaged('it has a tag that is not known');
    const { buffer, byteOffset } = take(length * Kind.BYTES_PER_ELEMENT);
    return new Kind(buffer, byteOffset, length);
  }

  function visit(json: unknown): unknown {
    if (Array.isArray(json)) return json.map(visit);
    if (!isRecord(json)) return json;
    if (!('$' in json)) return readRecord(json);
    const { $: tag, value } = json as unknown as Tagged;
    if (tag === 'undefined') return undefined;
    if (tag === 'record') return readRecord(value);
    if (tag === 'planes') return readPlanes(members(value), guard);
    if (tag === 'number' && typeof value === 'string') return Number(value);
    if (tag === 'bigint' && typeof value === 'string' && /^-?\d{1,40}$/.test(value)) return BigInt(value);
    const earlier = tag === 'same' && typeof value === 'number' && received[value];
    if (earlier) guard?.repeat((ArrayBuffer.isView(earlier) ? earlier : earlier.data).byteLength);
    if (earlier) return earlier;
    const made = tag === 'image' ? readImage(members(value)) : readArray(json as unknown as Tagged);
    received.push(made);
    return made;
  }

  const header = take(length);
  guard?.header(header);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(header));
  } catch (thrown) {
    throw damaged('its header is not JSON', thrown);
  }
  return visit(json);
}

/** Reused when equal, since batching compares recipes by identity. */
let lastRecipe: PlaneRecipe | undefined;

/** A float tensor of images travels as the images, in a quarter of the bytes. */
function readPlanes(fields: Record<string, unknown>, guard?: WireGuard): Tensor {
  const { images, recipe: given } = fields as { images: Image[]; recipe: PlaneRecipe };
  const isThree = (list: unknown): boolean => Array.isArray(list) && list.length === 3 && list.every(Number.isFinite);
  const { bytes, mean, scale } = given ?? {};
  const { width = 0, height = 0 } = (Array.isArray(images) && images[0]) || {};
  const isValid =
    [bytes, mean, scale].every(isThree) &&
    bytes.every((byte) => [0, 1, 2].includes(byte)) &&
    width > 0 &&
    images.every((image) => isImage(image) && image.width === width && image.height === height);
  if (!isValid) throw damaged('a tensor of pictures is faulty');
  const shape = [images.length, 3, height, width];
  guard?.planes(shape);
  const recipe = JSON.stringify(lastRecipe) === JSON.stringify(given) ? (lastRecipe as PlaneRecipe) : given;
  lastRecipe = recipe;

  return lazyTensor('float32', shape, { images, recipe }, () => {
    const data = new Float32Array(images.length * 3 * height * width);
    let to = 0;
    for (const { data: pixels } of images) {
      for (const [plane, byte] of bytes.entries()) {
        const [less, by] = [mean[plane] as number, scale[plane] as number];
        for (let from = byte; from < pixels.length; from += 4) data[to++] = ((pixels[from] as number) - less) / by;
      }
    }
    return data;
  });
}

export function dropAlpha(rgba: Uint8ClampedArray, rgb: Uint8Array): void {
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = rgba[from] as number;
    rgb[to + 1] = rgba[from + 1] as number;
    rgb[to + 2] = rgba[from + 2] as number;
  }
}

function addAlpha(rgb: Uint8Array): Uint8ClampedArray {
  const words = new Int32Array(rgb.length / 3);
  for (let from = 0, to = 0; to < words.length; from += 3, to++) {
    words[to] =
      (rgb[from] as number) | ((rgb[from + 1] as number) << 8) | ((rgb[from + 2] as number) << 16) | (255 << 24);
  }
  return new Uint8ClampedArray(words.buffer);
}
