import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fstatSync, rmSync, type Stats } from 'node:fs';
import { mkdir, open, realpath, rename, stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { failure } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/files';

export interface Destination {
  write(text: string | Uint8Array): Promise<void>;
  /** Until this, an existing file stays as it was. */
  keep(): Promise<void>;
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
  if (isStdout) {
    return {
      write: async (text) => void (process.stdout.write(text) || (await once(process.stdout, 'drain'))),
      keep: async () => {},
    };
  }
  const refuse = (thrown: unknown): never => {
    throw fileError(path, thrown);
  };
  // A device or a pipe is written to, and never replaced.
  const isDirect = existing !== undefined && !existing.isFile();
  const target = existing?.isFile() ? await realpath(path) : path;
  const draft = isDirect ? target : `${target}.${randomUUID()}.draft`;
  await mkdir(dirname(target), { recursive: true }).catch(refuse);
  const file = await open(draft, 'w', existing?.mode).catch(refuse);
  if (!isDirect) {
    process.once('exit', () => rmSync(draft, { force: true }));
    for (const signal of SIGNALS) process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  return {
    write: (text) => file.writeFile(text).catch(refuse),
    async keep() {
      await file.close().catch(refuse);
      if (!isDirect) await rename(draft, target).catch(refuse);
    },
  };
}
