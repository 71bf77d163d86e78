// Lists the files in a folder. Glob libraries silently skip entries that are unreadable or not named in UTF-8.

import { isUtf8 } from 'node:buffer';
import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { failure, type InferloomError } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/file-error';

export interface Entry {
  /** The path below the folder, with forward slashes. */
  name: string;
  /** Why it cannot be read. */
  error?: InferloomError;
  /** Set when it is known not to be a folder. */
  isFile?: boolean;
}

/** Hidden files, and the thumbnails, bins and snapshots of Windows, macOS, Linux, Synology, QNAP and cameras. */
const IGNORED =
  /^\.|\.thm$|^(@eaDir|#recycle|#snapshot|@Recycle|@Recently-Snapshot|\$RECYCLE\.BIN|System Volume Information|__MACOSX|lost\+found|(eh)?thumbs\.db|desktop\.ini)$/i;

const notUtf8 = (): InferloomError =>
  failure('file-error', 'The name is not in UTF-8.', 'Rename it, as convmv -f latin1 -t utf8 --notest does.');

/** Recursive, and follows links. `skipped` folders are not entered. */
export async function walkFolder(folder: string, skipped: string[]): Promise<Entry[]> {
  const entries: Entry[] = [];

  async function enter(name: string, parents: string[]): Promise<void> {
    const path = join(folder, name);
    const real = await realpath(path);
    if (parents.includes(real)) return;
    for (const child of await readdir(path, { encoding: 'buffer', withFileTypes: true })) {
      const own = child.name.toString();
      if (IGNORED.test(own)) continue;
      const below = name === '' ? own : `${name}/${own}`;
      await visit(child, below, [...parents, real]).catch(report(below));
    }
  }

  async function visit(child: Dirent<Buffer>, name: string, parents: string[]): Promise<unknown> {
    if (!isUtf8(child.name)) return entries.push({ name, error: notUtf8(), isFile: child.isFile() });
    const path = join(folder, name);
    const kind = child.isFile() || child.isDirectory() ? child : await stat(path);
    if (kind.isDirectory()) return !skipped.some((other) => resolve(other) === resolve(path)) && enter(name, parents);
    // Reading a pipe or a device might never end.
    const error = kind.isFile() ? undefined : failure('file-error', 'This is not a regular file.', 'Move it away.');
    return entries.push({ name, error, isFile: true });
  }

  const report = (name: string) => (thrown: unknown) =>
    entries.push({ name, error: fileError(join(folder, name), thrown) });

  await enter('', []).catch(report(''));
  return entries;
}
