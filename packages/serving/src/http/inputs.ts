import { decodeText, type Fields, fieldsOf, isRecord, itemKind, type Kind, mapParts, quoted } from '@inferloom/core';
import { decodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
import { wireGuard } from '@inferloom/runtime/hosting/limits';
import type { Body } from '../body-buffer';
import type { Limits } from '../limits';
import { badRequest, inputError } from '../status';
import { partReader } from '../tensors/json-parts';
import { toBytes } from '../tensors/raw';
import { type FormPart, parseForm, readJson } from './body';

type Inputs = Record<string, unknown>;

const isImages = (kind: Kind): boolean => (itemKind(kind) ?? kind) === 'image';

/** A file may have a byte order mark, which the decoder drops, or blank lines. */
const startsAsJson = (body: Uint8Array): boolean => /^\s*\{/.test(new TextDecoder().decode(body.subarray(0, 64)));

async function parse(body: Body, contentType: string, kinds: Fields, limits: Limits): Promise<unknown> {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  if (type === WIRE_TYPE) return decodeValue(body, wireGuard(limits));
  if (type === 'multipart/form-data') return readForm(await parseForm(body, contentType, limits), kinds, limits);
  // curl calls anything a form unless it is told otherwise, and no image starts with a brace.
  return type.endsWith('json') || startsAsJson(body) ? unwrap(readJson(body, limits), kinds) : asOnlyImage(body, kinds);
}

/** A run's inputs, from a body in any of its forms. */
export async function readInputs(body: Body, contentType: string, kinds: Fields, limits: Limits): Promise<unknown> {
  const inputs = await parse(body, contentType, kinds, limits);
  const readPart = partReader(limits);
  if (!isRecord(inputs)) return inputs;
  for (const { name, kind } of fieldsOf(kinds).filter((field) => Object.hasOwn(inputs, field.name))) {
    inputs[name] = await mapParts(inputs[name], kind, readPart).catch((error) =>
      Promise.reject(inputError(error, name)),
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

function asOnlyImage(file: Uint8Array, kinds: Fields): Inputs {
  const fields = fieldsOf(kinds);
  // Optional `x_image` and `x_images` are two forms of one input.
  const isPlural = (name: string): boolean => name.endsWith('_images') && kinds[`${name.slice(0, -1)}?`] === 'image';
  const [only, ...others] = fields.filter(({ name, kind }) => isImages(kind) && !isPlural(name));
  if (only && others.length === 0) return { [only.name]: only.kind === 'image' ? file : [file] };
  throw badRequest(
    `A bare body is one picture, and the pipeline takes ${quoted(fields.map(({ name }) => name))}.`,
    'Send them by name, as JSON (Content-Type: application/json) or multipart.',
  );
}

function readForm(parts: FormPart[], kinds: Fields, limits: Limits): Inputs {
  const fields = fieldsOf(kinds);
  const kindOf = (name: string): Kind | undefined => fields.find((field) => field.name === name)?.kind;
  // Upload forms call their file whatever they like.
  const [only] = parts.length === 1 && fields.some(({ kind }) => isImages(kind)) ? parts : [];
  if (only && typeof only.content !== 'string' && !kindOf(only.name)) return asOnlyImage(only.content, kinds);
  const read = ({ name, content }: FormPart): unknown => {
    const [kind, all] = [kindOf(name), parts.filter((part) => part.name === name)];
    if (!kind) return null;
    if (itemKind(kind) === 'image') return all.map((part) => part.content);
    if (all.length > 1) throw badRequest(`The part "${name}" is there ${all.length} times.`, 'Send it once.');
    if (kind === 'image') return content;
    if (kind !== 'string') return readJson(toBytes(content), limits);
    return typeof content === 'string' ? content : decodeText(content, `The part "${name}"`, 'invalid-input');
  };
  const distinct = new Map(parts.map((part) => [part.name, part]));
  return Object.fromEntries([...distinct].map(([name, part]) => [name, read(part)]));
}
