import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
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
  quoted,
  suggest,
} from '@inferloom/core';
import { parseJsonFile, whyNotJson } from '@inferloom/core/text-file';
import { parseExactly } from '@inferloom/core/values/exact-json';
import { fileError, nodeStore } from '@inferloom/store/node/files';
import { resolveAddress } from '@inferloom/store/source';
import { walkFolder } from './folders';
import { printNotices } from './target';
import { plural } from './terminal';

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

// Formats that cannot be decoded are listed too, so that each is reported.
const PICTURE = /\.(jpe?g|jpe|jf?if|jfi|mpo|a?png|webp|gif|avif|tiff?|hei[cf]|hif|bmp|jxl|jp2)$/i;
/** Most are TIFF inside, whose first picture is a thumbnail. */
const RAW_PHOTO = /\.(arw|cr[23w]|dng|nef|nrw|orf|pef|raf|rw2|srw)$/i;
const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Files as they are named, and those in folders at any depth but `skipped`. */
export async function listInputs(paths: string[], takesPictures: boolean, skipped?: string): Promise<InputFile[]> {
  const files: InputFile[][] = [];
  for (const input of paths) {
    const isFolder = (await stat(input).catch(() => undefined))?.isDirectory();
    files.push(isFolder ? await listFolder(input, takesPictures, skipped) : [{ input, name: basename(input) }]);
  }
  const raw = failure(
    'invalid-image',
    "The file is a camera's raw photo, which cannot be decoded here.",
    'Export it as JPEG.',
  );
  return files.flat().map((file) => (takesPictures && RAW_PHOTO.test(file.name) ? { ...file, error: raw } : file));
}

async function listFolder(folder: string, takesPictures: boolean, skipped?: string): Promise<InputFile[]> {
  const entries = (await walkFolder(folder, skipped)).sort((a, b) => inOrder(a.name, b.name));
  const found: InputFile[] = [];
  const others: string[] = [];
  for (const { name, error, isFile } of entries) {
    const input = join(folder, name);
    const isWanted = takesPictures
      ? PICTURE.test(name) || RAW_PHOTO.test(name) || (!error && (await startsAsPicture(input)))
      : /\.json$/i.test(name);
    if (isWanted || !isFile) found.push({ input, name, error });
    else others.push(name);
  }
  const wanted = takesPictures ? 'pictures' : 'JSON files';
  if (found.length === 0)
    return [
      { input: folder, name: folder, error: failure('file-error', `The folder has no ${wanted}.`, 'Check the path.') },
    ];
  if (others.length > 0)
    printNotices([
      `${folder}: Only ${wanted} are read, which leaves out ${plural(others.length, 'file')}: ${quoted(others)}.`,
    ]);
  return found;
}

/** Downloads and chat programs leave photos with no extension, or with one of their own. */
async function startsAsPicture(path: string): Promise<boolean> {
  const { filetypemime } = await import('magic-bytes.js');
  const start = await buffer(createReadStream(path, { end: 63 })).catch(() => undefined);
  return (
    start !== undefined && filetypemime(start).some((type) => /^image\/(jpeg|png|webp|gif|avif|hei[cf])$/.test(type))
  );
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
