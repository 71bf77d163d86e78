import { mkdir } from 'node:fs/promises';
import { dirname, join, parse, resolve } from 'node:path';
import type { InputFile, RunHooks } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/file-error';
import { nodeStore } from '@inferloom/store/node/files';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { readFileOrUrl } from '@inferloom/store/plain-files';
import sharp from 'sharp';
import { isBox } from '../boxes/box';
import type { Box } from '../pixels/image';
import type { Point } from '../pixels/warp';

interface Annotation {
  box: Box;
  label?: unknown;
  score?: unknown;
  landmarks?: unknown;
  match?: { name?: unknown } | null;
}

const COLOUR = '#19e68c';

/** `run --draw FOLDER`. */
export function drawInto(folder: string): RunHooks {
  let paths: Map<InputFile, string>;
  return {
    outputFolder: folder,
    start(files, { takesImage }) {
      if (!takesImage)
        throw failure('invalid-options', '--draw needs a pipeline that takes one picture.', 'Leave it out.');
      paths = planDrawings(files, folder);
    },
    write: (file, outputs) => draw(file.input, outputs, paths.get(file) as string),
  };
}

/** Where each input's drawing goes. Two inputs never share a file, and no input is written over. */
export function planDrawings(files: InputFile[], folder: string): Map<InputFile, string> {
  const inputs = new Set(files.map(({ input }) => resolve(input)));
  const taken = new Set<string>();
  const pathOf = (file: InputFile): string => {
    const { dir, name, ext } = parse(file.name);
    const ending = /^\.(jpe?g|png|webp)$/i.test(ext) ? ext : '.png';
    let path = join(folder, dir, name + ending);
    for (let copy = 2; taken.has(path.toLowerCase()); copy++) path = join(folder, dir, `${name}-${copy}${ending}`);
    if (inputs.has(resolve(path)))
      throw failure('invalid-options', `--draw would write over ${path}.`, 'Name another folder.');
    taken.add(path.toLowerCase());
    return path;
  };
  return new Map(files.map((file) => [file, pathOf(file)]));
}

/** Writes the upright image with every box that is found anywhere in the outputs. */
async function draw(input: string, outputs: unknown, path: string): Promise<void> {
  const source = await readFileOrUrl(nodeStore.resolve(input, workingFolder()), nodeStore, { remedy: 'Try again.' });
  try {
    // The pipeline has already decoded this file, and ignores a WebP's EXIF orientation.
    const header = await sharp(source, { failOn: 'none' }).metadata();
    const autoOrient = header.format !== 'webp';
    const image = sharp(source, { autoOrient, failOn: 'none' });
    const { width, height } = autoOrient ? header.autoOrient : header;
    const line = Math.max(2, Math.round(Math.max(width, height) / 600));
    const shapes = findAnnotations(outputs).map((annotation) => toSvg(annotation, line));
    const overlay = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${shapes.join('')}</svg>`;
    await mkdir(dirname(path), { recursive: true });
    await image.composite([{ input: Buffer.from(overlay) }]).toFile(path);
  } catch (thrown) {
    throw fileError(path, thrown);
  }
}

function findAnnotations(value: unknown): Annotation[] {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return [];
  if (isBox(value)) return [{ box: value }];
  const { box, ...others } = value as Record<string, unknown>;
  return isBox(box) ? [value as Annotation, ...findAnnotations(others)] : Object.values(value).flatMap(findAnnotations);
}

function toSvg({ box: { x, y, width, height }, label, score, landmarks, match }: Annotation, line: number): string {
  // Beside a name, the detector's score would read as the chance that the name is right.
  const parts =
    match === undefined ? [label, typeof score === 'number' && score.toFixed(2)] : [match?.name ?? 'unknown'];
  const caption = parts.filter((part) => typeof part === 'string').join(' ');
  const text = caption.replace(/\p{Cc}/gu, ' ').replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const points = (Array.isArray(landmarks) ? landmarks : []) as Point[];
  const radius = Math.min(line * 1.5, width / 30);
  return [
    `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="none" stroke="${COLOUR}" stroke-width="${line}"/>`,
    ...points.map(
      (point) => `<circle cx="${Number(point?.x)}" cy="${Number(point?.y)}" r="${radius}" fill="${COLOUR}"/>`,
    ),
    `<text x="${Math.max(0, x)}" y="${Math.max(line * 7, y - line * 2)}" font-family="sans-serif" font-size="${line * 7}" fill="${COLOUR}" stroke="#000" stroke-width="${line}" paint-order="stroke">${text}</text>`,
  ].join('');
}
