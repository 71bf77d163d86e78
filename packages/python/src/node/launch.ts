// Resolves a step's options to a command and a program on this machine.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { failure } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/file-error';
import { fullAddress, nodeStore } from '@inferloom/store/node/files';
import type { PythonOptions } from '../step';

/** Code in the config is text. A file goes as bytes, since Python has its own rules for their encoding. */
interface Source {
  /** What errors call it. */
  name: string;
  path?: string;
  content: string | Uint8Array;
}

export interface Launch {
  command: string;
  /** The first message to a process. */
  program: Pick<PythonOptions, 'inputs' | 'outputs'> & { setup: Source[]; code: Source; paths: string[]; cwd: string };
}

const IN_ENVIRONMENT = ['bin/python', 'Scripts/python.exe', 'python.exe'];

/** Files are read once, so that a process that replaces another runs the same code. */
export async function launchOf(options: PythonOptions, base: string): Promise<Launch> {
  const { code = '', file, setup, setupFile, inputs, outputs } = options;
  const read = async (reference: string): Promise<Source> => {
    const path = fullAddress(reference, base);
    if (/^(https?|data):/i.test(path))
      throw failure('invalid-config', `${reference} is not a local file.`, 'Code is never downloaded: give its path.');
    const name = nodeStore.show(pathToFileURL(path));
    return { name, path, content: await readFile(path).catch((thrown) => Promise.reject(fileError(name, thrown))) };
  };
  const once = [...(setupFile ? [await read(setupFile)] : []), ...(setup ? [{ name: '"setup"', content: setup }] : [])];
  const each = file ? await read(file) : { name: '"code"', content: code };
  const paths = [
    ...options.paths.map((folder) => fullAddress(folder, base)),
    ...[each, ...once].flatMap(({ path }: Source) => (path ? dirname(path) : [])),
    fullAddress('.', base),
  ];
  return {
    command: findInterpreter(options.python, base),
    program: { setup: once, code: each, paths, cwd: fullAddress(options.cwd ?? '.', base), inputs, outputs },
  };
}

function findInterpreter(named: string | undefined, base: string): string {
  const given = named ?? (process.env.INFERLOOM_PYTHON || (process.platform === 'win32' ? 'python' : 'python3'));
  const path = named ? fullAddress(named, base) : given;
  const inside = IN_ENVIRONMENT.map((name) => join(path, name)).find(existsSync);
  return inside ?? (/[\\/]/.test(given) ? path : given);
}
