import { readFile, stat } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { type Fields, failure, fieldsOf, type InferloomError, isRecord, reasonOf } from '@inferloom/core';
import { fileError } from '@inferloom/node/files';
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
  const isText = (name: string): boolean =>
    fields.some((field) => field.name === name && (field.kind === 'string' || field.kind === 'image'));
  const fixed = Object.fromEntries(
    Object.entries(flags).map(([name, text]) => [name, isText(name) ? text : parseJson(text, `--input ${name}`)]),
  );
  const [picture, ...others] = fields.filter(({ name, kind }) => kind === 'image' && !(name in fixed));
  if (picture && others.length === 0)
    return { takesPictures: true, read: async (path) => ({ ...fixed, [picture.name]: path }) };
  return {
    takesPictures: false,
    async read(path) {
      const bytes = await readFile(path).catch((thrown) => Promise.reject(fileError(path, thrown)));
      const inputs = parseJson(new TextDecoder().decode(bytes), 'The file');
      if (isRecord(inputs)) return { ...fixed, ...inputs };
      throw failure('invalid-input', 'The file is not a JSON object.', `Write { "${fields[0]?.name}": … }.`);
    },
  };
}

function parseJson(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    throw failure('invalid-input', `${subject} is not JSON: ${reasonOf(thrown)}`, 'Correct it, and save it as UTF-8.');
  }
}
