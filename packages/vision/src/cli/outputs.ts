import { join, parse } from 'node:path';
import type { InputFile } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { fileIdOf } from '../node/file-id';
import { canWriteAs } from '../node/video/encoding';

function extensionFor({ isVideo }: InputFile, own: string): string {
  if (isVideo) return canWriteAs(own) ? own : '.mp4';
  return /^\.(jpe?g|png|webp)$/i.test(own) ? own : '.png';
}

/** Where `flag` writes each input. Two inputs never share a file, and no input is written over. */
export async function planOutputs(files: InputFile[], folder: string, flag: string): Promise<Map<InputFile, string>> {
  const inputs = new Set<string>();
  for (const { input } of files) inputs.add(await fileIdOf(input));
  const taken = new Set<string>();
  const paths = new Map<InputFile, string>();
  for (const file of files) {
    const { dir, name, ext } = parse(file.name);
    const ending = extensionFor(file, ext);
    let path = join(folder, dir, name + ending);
    for (let copy = 2; taken.has(path.toLowerCase()); copy++) path = join(folder, dir, `${name}-${copy}${ending}`);
    if (inputs.has(await fileIdOf(path)))
      throw failure('invalid-options', `${flag} would write over ${path}.`, 'Name another folder.');
    taken.add(path.toLowerCase());
    paths.set(file, path);
  }
  return paths;
}
