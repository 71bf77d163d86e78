// From a file and the --input flags to a pipeline's inputs.

import { pathToFileURL } from 'node:url';
import {
  type BaseKind,
  decodeText,
  describeKind,
  type Field,
  type Fields,
  failure,
  fieldsOf,
  isRecord,
  mapParts,
  mapValues,
  parseJsonFile,
  suggest,
  whyNotJson,
} from '@inferloom/core';
import { parseExactly } from '@inferloom/core/values/exact-json';
import { readUserFile } from '@inferloom/store/node/file-error';
import { nodeStore } from '@inferloom/store/node/files';
import { resolveAddress } from '@inferloom/store/source';

/** How a pipeline's inputs come from a file. */
export interface InputBinding {
  takesImage: boolean;
  read(path: string): Promise<Record<string, unknown>>;
}

const TEXT_FILE = /\.(txt|md)$/i;

/**
 * Each file is an image if the flags leave just one image input unfilled, and a text file fills the only string input.
 * Any other file is JSON with inputs by name.
 */
export function bindInputs(kinds: Fields, flags: Record<string, string> = {}): InputBinding {
  const fields = fieldsOf(kinds);
  const fixed = readFixedInputs(kinds, flags);
  const open = fields.filter(({ name }) => !Object.hasOwn(fixed, name));
  const required = open.filter(({ optional }) => !optional);
  const [image, ...others] = (required.length > 0 ? required : open).filter(({ kind }) => kind === 'image');
  const readJson: InputBinding['read'] = async (path) => ({ ...(await readInputs(path, kinds)), ...fixed });
  const text = required.length === 1 && required[0]?.kind === 'string' ? required[0].name : undefined;
  const readOther: InputBinding['read'] = async (path) =>
    text && TEXT_FILE.test(path)
      ? { ...fixed, [text]: decodeText(await readUserFile(path), 'The file', 'invalid-input') }
      : readJson(path);
  if (!image || others.length > 0) return { takesImage: false, read: readOther };
  const missing = required.find((field) => field !== image);
  if (missing) {
    const reason = `The pipeline needs "${missing.name}" beside the picture.`;
    throw failure('invalid-input', reason, `Add --input ${missing.name}=VALUE.`);
  }
  // When the image is optional, a JSON file may give other inputs in its place.
  const isJson = (path: string): boolean => image.optional && /\.json$/i.test(path);
  return {
    takesImage: true,
    read: async (path) => (isJson(path) ? readJson(path) : { ...fixed, [image.name]: path }),
  };
}

/** The values of `--input`. */
export function readFixedInputs(kinds: Fields, flags: Record<string, string> = {}): Record<string, unknown> {
  return mapValues(flags, (text, name) => readFlag(name, text, fieldsOf(kinds)));
}

function readFlag(name: string, text: string, fields: Field[]): unknown {
  const kind = fields.find((field) => field.name === name)?.kind;
  if (!kind) {
    const names = fields.map((field) => field.name);
    throw failure('invalid-options', `The pipeline has no input "${name}".`, suggest(name, names, 'inputs'));
  }
  if (kind === 'string' || kind === 'image') return text;
  try {
    return parseExactly(text);
  } catch (thrown) {
    const reason = `--input ${name} is not JSON: ${whyNotJson(text, thrown)}`;
    throw failure('invalid-input', reason, `Write ${describeKind(kind)}, as in a JSON file.`);
  }
}

async function readInputs(path: string, kinds: Fields): Promise<Record<string, unknown>> {
  const bytes = await readUserFile(path);
  const remedy = 'This pipeline takes JSON files with its inputs by name.';
  const inputs = parseJsonFile(bytes, 'The file', 'invalid-input', remedy, parseExactly);
  if (!isRecord(inputs)) {
    const forRows = Array.isArray(inputs) ? ' For a list of rows, write one a line in a .jsonl file.' : '';
    throw failure(
      'invalid-input',
      'The file is not a JSON object.',
      `Write { "${fieldsOf(kinds)[0]?.name}": … }.${forRows}`,
    );
  }
  // Image paths are relative to the file that names them, as a config's paths are.
  const locate = (part: unknown, kind: BaseKind): unknown =>
    kind === 'image' && typeof part === 'string'
      ? resolveAddress(part, pathToFileURL(path).href, nodeStore).href
      : part;
  return (await mapParts(inputs, kinds, locate)) as Record<string, unknown>;
}
