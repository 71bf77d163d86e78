import {
  type BaseKind,
  type Fields,
  fieldsOf,
  isRecord,
  itemKind,
  type Kind,
  locate,
  mapParts,
  quoted,
} from '@inferloom/core';
import { decodeText } from '@inferloom/core/text-file';
import { ARRAY_OF } from '@inferloom/core/values/tensor';
import { decodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
import { itemCounter, tensorCounter, wireGuard } from '@inferloom/runtime/hosting/limits';
import { type Body, fromBase64, imageFile, parseForm, readJson } from '@inferloom/serving/http/body';
import type { Limits } from '@inferloom/serving/limits';
import { badRequest } from '@inferloom/serving/status';

type Inputs = Record<string, unknown>;

export const isImages = (kind: Kind): boolean => (itemKind(kind) ?? kind) === 'image';

const bytesOfElement = (type: unknown): number =>
  (typeof type === 'string' && ARRAY_OF[type as 'float32']?.BYTES_PER_ELEMENT) || 8;

/** A file may have a byte order mark, which the decoder drops, or blank lines. */
const startsAsJson = (body: Uint8Array): boolean => /^\s*\{/.test(new TextDecoder().decode(body.subarray(0, 64)));

/** Of nested arrays, whose rows may be typed arrays. They are read as 64-bit numbers. */
const countElements = (part: unknown): number =>
  Array.isArray(part)
    ? part.reduce((sum: number, row) => sum + countElements(row), 0)
    : ArrayBuffer.isView(part)
      ? (part as Uint8Array).length
      : 1;

function parse(body: Body, contentType: string, kinds: Fields, limits: Limits): unknown {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  if (type === WIRE_TYPE) return decodeValue(body, wireGuard(limits));
  if (type === 'multipart/form-data') return readForm(body, contentType, kinds, limits);
  // curl calls anything a form unless it is told otherwise, and no image starts with a brace.
  return type.endsWith('json') || startsAsJson(body)
    ? unwrap(readJson(body, limits), kinds)
    : asOnlyImage([body], kinds);
}

/** A run's inputs, from a body in any of its forms. */
export async function readInputs(body: Body, contentType: string, kinds: Fields, limits: Limits): Promise<unknown> {
  const inputs = await parse(body, contentType, kinds, limits);
  const countTensor = tensorCounter(limits);
  const countItem = itemCounter(limits);
  const readPart = (part: unknown, kind: BaseKind): unknown => {
    if (kind === 'image') {
      countItem();
      return readImage(part);
    }
    if (kind !== 'tensor' && kind !== 'vector') return part;
    if (ArrayBuffer.isView(part)) countTensor([part.byteLength], 1);
    else if (Array.isArray(part)) countTensor([countElements(part)], 8);
    else if (isRecord(part) && Array.isArray(part.shape)) countTensor(part.shape, bytesOfElement(part.type));
    return part;
  };
  if (!isRecord(inputs)) return inputs;
  for (const { name, kind } of fieldsOf(kinds).filter((field) => Object.hasOwn(inputs, field.name))) {
    inputs[name] = await mapParts(inputs[name], kind, readPart).catch((thrown) =>
      Promise.reject(locate(thrown, { input: name }, 'invalid-input', 'Check the value.')),
    );
  }
  return inputs;
}

/** The response is `{ outputs }`, so people write `{ inputs }` as often as the inputs alone. */
function unwrap(json: unknown, kinds: Fields): unknown {
  const isWrapped =
    isRecord(json) && String(Object.keys(json)) === 'inputs' && !fieldsOf(kinds).some(({ name }) => name === 'inputs');
  return isWrapped ? json.inputs : json;
}

function asOnlyImage(files: Uint8Array[], kinds: Fields): Inputs {
  const fields = fieldsOf(kinds);
  // Optional `x_image` and `x_images` are two forms of one input.
  const isPlural = (name: string): boolean => name.endsWith('_images') && kinds[`${name.slice(0, -1)}?`] === 'image';
  const [only, ...others] = fields.filter(({ name, kind }) => isImages(kind) && !isPlural(name));
  if (only && others.length === 0) return { [only.name]: only.kind === 'image' ? files[0] : files };
  throw badRequest(
    `A bare body is one picture, and the pipeline takes ${quoted(fields.map(({ name }) => name))}.`,
    'Send them by name, as JSON (Content-Type: application/json) or multipart.',
  );
}

function readImage(part: unknown): unknown {
  if (isRecord(part) && typeof part.b64 === 'string') return fromBase64(part.b64);
  if (isRecord(part) && Array.isArray(part.data)) return { ...part, data: Uint8ClampedArray.from(part.data, Number) };
  return typeof part === 'string' ? imageFile(part) : part;
}

async function readForm(body: Body, contentType: string, kinds: Fields, limits: Limits): Promise<Inputs> {
  const form = await parseForm(body, contentType, limits);
  const fields = fieldsOf(kinds);
  const bytesOf = async (entry: FormDataEntryValue): Promise<Uint8Array> =>
    typeof entry === 'string' ? new TextEncoder().encode(entry) : new Uint8Array(await entry.arrayBuffer());
  const entries = [...new Set(form.keys())].map(async (name) => {
    const values = form.getAll(name);
    const kind = fields.find((field) => field.name === name)?.kind;
    // Upload forms call their file whatever they like.
    const isOnlyFile = !kind && [...form].length === 1 && typeof values[0] !== 'string';
    if (isOnlyFile && fields.some((field) => isImages(field.kind)))
      return Object.entries(asOnlyImage(await Promise.all(values.map(bytesOf)), kinds));
    if (!kind) return [[name, null]];
    if (values.length > 1 && !(isImages(kind) && itemKind(kind)))
      throw badRequest(`The part "${name}" is there ${values.length} times.`, 'Send it once.');
    if (isImages(kind)) {
      const images = await Promise.all(values.map((value) => (typeof value === 'string' ? value : bytesOf(value))));
      return [[name, kind === 'image' ? images[0] : images]];
    }
    if (kind === 'string' && typeof values[0] === 'string') return [[name, values[0]]];
    const bytes = await bytesOf(values[0] as FormDataEntryValue);
    return [
      [name, kind === 'string' ? decodeText(bytes, `The part "${name}"`, 'invalid-input') : readJson(bytes, limits)],
    ];
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}
