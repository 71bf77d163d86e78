import { randomUUID } from 'node:crypto';
import { fstatSync, rmSync, type Stats } from 'node:fs';
import { mkdir, open, realpath, rename, stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { writeStdout } from '@inferloom/command/terminal';
import { failure } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';

export interface Destination {
  write(text: string | Uint8Array): Promise<void>;
  /** Moves the results into place. Until then, an existing file is unchanged. */
  commit(): Promise<void>;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const statOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

/** A file, or stdout. `inputs` are the paths that it must not be, under any name. */
export async function openDestination(path: string | undefined, inputs: string[]): Promise<Destination> {
  const isStdout = path === undefined || path === '-';
  const existing = isStdout ? fstatSync(1) : await statOf(path);
  for (const input of existing?.isFile() ? inputs : []) {
    const read = input === '-' ? fstatSync(0) : await statOf(input);
    if (read && read.ino === existing?.ino && read.dev === existing.dev) {
      throw failure(
        'invalid-options',
        `The results would be written over ${input === '-' ? 'the input' : input}.`,
        'Name another file.',
      );
    }
  }
  if (isStdout) return { write: writeStdout, commit: async () => {} };
  const fail = throwFileError(path);
  // A device or a pipe is written to, and never replaced.
  const isDirect = existing !== undefined && !existing.isFile();
  const target = existing?.isFile() ? await realpath(path) : path;
  const temp = isDirect ? target : `${target}.${randomUUID()}.draft`;
  await mkdir(dirname(target), { recursive: true }).catch(fail);
  const file = await open(temp, 'w', existing?.mode).catch(fail);
  if (!isDirect) {
    process.once('exit', () => rmSync(temp, { force: true }));
    for (const signal of SIGNALS) process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  return {
    write: (text) => file.writeFile(text).catch(fail),
    async commit() {
      await file.close().catch(fail);
      if (!isDirect) await rename(temp, target).catch(fail);
    },
  };
}
