import {
  type BaseKind,
  type Fields,
  failure,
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
import { fromBase64, pictureFile, readJson } from '@inferloom/serving/http/body';
import { parseForm } from '@inferloom/serving/http/form';
import type { Limits } from '@inferloom/serving/limits';

type Inputs = Record<string, unknown>;

export const isPictures = (kind: Kind): boolean => (itemKind(kind) ?? kind) === 'image';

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

/** A run's inputs, from a body in any of its forms. */
export async function readInputs(
  body: Uint8Array<ArrayBuffer>,
  contentType: string,
  kinds: Fields,
  limits: Limits,
): Promise<unknown> {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  const inputs =
    type === WIRE_TYPE
      ? decodeValue(body, wireGuard(limits))
      : type === 'multipart/form-data'
        ? await readForm(body, contentType, kinds, limits)
        : // curl calls anything a form unless it is told otherwise, and no picture starts with a brace.
          type.endsWith('json') || startsAsJson(body)
          ? unwrap(readJson(body, limits), kinds)
          : asOnlyPicture([body], kinds);
  const countTensor = tensorCounter(limits);
  const countItem = itemCounter(limits);
  const readPart = (part: unknown, kind: BaseKind): unknown => {
    if (kind === 'image') {
      countItem();
      return readPicture(part);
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

/** The answer is `{ outputs }`, so people write `{ inputs }` as often as the inputs alone. */
function unwrap(json: unknown, kinds: Fields): unknown {
  const isWrapped =
    isRecord(json) && String(Object.keys(json)) === 'inputs' && !fieldsOf(kinds).some(({ name }) => name === 'inputs');
  return isWrapped ? json.inputs : json;
}

function asOnlyPicture(files: Uint8Array[], kinds: Fields): Inputs {
  const fields = fieldsOf(kinds);
  // A translated OVMS input takes `x_image` or `x_images`.
  const isPlural = (name: string): boolean => name.endsWith('_images') && kinds[`${name.slice(0, -1)}?`] === 'image';
  const [only, ...others] = fields.filter(({ name, kind }) => isPictures(kind) && !isPlural(name));
  if (only && others.length === 0) return { [only.name]: only.kind === 'image' ? files[0] : files };
  throw failure(
    'invalid-input',
    `A bare body is one picture, and the pipeline takes ${quoted(fields.map(({ name }) => name))}.`,
    'Send them by name, as JSON (Content-Type: application/json) or multipart.',
  );
}

function readPicture(part: unknown): unknown {
  if (isRecord(part) && typeof part.b64 === 'string') return fromBase64(part.b64);
  if (isRecord(part) && Array.isArray(part.data)) return { ...part, data: Uint8ClampedArray.from(part.data, Number) };
  return typeof part === 'string' ? pictureFile(part) : part;
}

async function readForm(
  body: Uint8Array<ArrayBuffer>,
  contentType: string,
  kinds: Fields,
  limits: Limits,
): Promise<Inputs> {
  const form = await parseForm(body, contentType, limits);
  const fields = fieldsOf(kinds);
  const bytesOf = async (entry: FormDataEntryValue): Promise<Uint8Array> =>
    typeof entry === 'string' ? new TextEncoder().encode(entry) : new Uint8Array(await entry.arrayBuffer());
  const entries = [...new Set(form.keys())].map(async (name) => {
    const values = form.getAll(name);
    const kind = fields.find((field) => field.name === name)?.kind;
    // Upload forms call their file whatever they like.
    if (
      !kind &&
      [...form].length === 1 &&
      typeof values[0] !== 'string' &&
      fields.some((field) => isPictures(field.kind))
    )
      return Object.entries(asOnlyPicture(await Promise.all(values.map(bytesOf)), kinds));
    if (!kind) return [[name, null]];
    if (values.length > 1 && !(isPictures(kind) && itemKind(kind)))
      throw failure('invalid-input', `The part "${name}" is there ${values.length} times.`, 'Send it once.');
    if (isPictures(kind)) {
      const pictures = await Promise.all(values.map((value) => (typeof value === 'string' ? value : bytesOf(value))));
      return [[name, kind === 'image' ? pictures[0] : pictures]];
    }
    if (kind === 'string' && typeof values[0] === 'string') return [[name, values[0]]];
    const bytes = await bytesOf(values[0] as FormDataEntryValue);
    return [
      [name, kind === 'string' ? decodeText(bytes, `The part "${name}"`, 'invalid-input') : readJson(bytes, limits)],
    ];
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}
