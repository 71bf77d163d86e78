import { readFile, stat } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  type BaseKind,
  describeKind,
  type Field,
  type Fields,
  failure,
  fieldsOf,
  type InferloomError,
  isRecord,
  mapParts,
  suggest,
} from '@inferloom/core';
import { parseJsonFile, whyNotJson } from '@inferloom/core/text-file';
import { fileError, nodeStore } from '@inferloom/node/files';
import { parseExactly } from '@inferloom/server/http/body';
import { resolveAddress } from '@inferloom/store/source';
import { glob } from 'tinyglobby';

export interface InputFile {
  /** The path, starting as the user typed it. */
  input: string;
  /** The part below the folder that was named. */
  name: string;
  error?: InferloomError;
}

/** How a pipeline's inputs come from a file. */
export interface Binding {
  takesPictures: boolean;
  read(path: string): Promise<Record<string, unknown>>;
}

// Formats that cannot be decoded are listed too, so that they are reported and not passed over.
const PICTURES = '**/*.{jpg,jpeg,jfif,png,webp,gif,avif,tif,tiff,heic,heif,bmp}';
const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Files as they are named, and those in folders at any depth. Hidden files and `skipped` are left out. */
export async function listInputs(paths: string[], takesPictures: boolean, skipped?: string): Promise<InputFile[]> {
  const files: InputFile[][] = [];
  for (const input of paths) {
    if (!(await stat(input).catch(() => undefined))?.isDirectory()) {
      files.push([{ input, name: basename(input) }]);
      continue;
    }
    const isSkipped = (path: string): boolean =>
      skipped !== undefined &&
      resolve(skipped).startsWith(resolve(input) + sep) &&
      resolve(path).startsWith(resolve(skipped) + sep);
    const names = await glob(takesPictures ? PICTURES : '**/*.json', { cwd: input, caseSensitiveMatch: false });
    const found = names
      .sort(inOrder)
      .map((name) => ({ input: join(input, name), name }))
      .filter((file) => !isSkipped(file.input));
    const error = failure(
      'file-error',
      `The folder has no ${takesPictures ? 'pictures' : 'JSON files'}.`,
      'Check the path.',
    );
    files.push(found.length > 0 ? found : [{ input, name: input, error }]);
  }
  return files.flat();
}

/** A file is the pipeline's picture if it has just one left to fill; otherwise it is JSON with the inputs by name. */
export function bindInputs(kinds: Fields, flags: Record<string, string> = {}): Binding {
  const fields = fieldsOf(kinds);
  const fixed = readFixedInputs(kinds, flags);
  const open = fields.filter(({ name }) => !Object.hasOwn(fixed, name));
  const required = open.filter(({ optional }) => !optional);
  const [picture, ...others] = (required.length > 0 ? required : open).filter(({ kind }) => kind === 'image');
  const readJson: Binding['read'] = async (path) => ({ ...(await readInputs(path, kinds)), ...fixed });
  if (!picture || others.length > 0) return { takesPictures: false, read: readJson };
  const missing = required.find((field) => field !== picture);
  if (missing) {
    const reason = `The pipeline needs "${missing.name}" beside the picture.`;
    throw failure('invalid-input', reason, `Add --input ${missing.name}=VALUE.`);
  }
  // An optional picture has other inputs to stand in for it, as in an OVMS config.
  const isJson = (path: string): boolean => picture.optional && /\.json$/i.test(path);
  return {
    takesPictures: true,
    read: async (path) => (isJson(path) ? readJson(path) : { ...fixed, [picture.name]: path }),
  };
}

/** The values of `--input`. */
export function readFixedInputs(kinds: Fields, flags: Record<string, string> = {}): Record<string, unknown> {
  return Object.fromEntries(Object.entries(flags).map(([name, text]) => [name, readFlag(name, text, fieldsOf(kinds))]));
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
  const bytes = await readFile(path).catch((thrown) => Promise.reject(fileError(path, thrown)));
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
  // Like a config's paths, those of pictures start from the file that names them.
  const locate = (part: unknown, kind: BaseKind): unknown =>
    kind === 'image' && typeof part === 'string'
      ? resolveAddress(part, pathToFileURL(path).href, nodeStore).href
      : part;
  return (await mapParts(inputs, kinds, locate)) as Record<string, unknown>;
}
