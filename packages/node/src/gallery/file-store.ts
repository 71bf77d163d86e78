import { createHash } from 'node:crypto';
import { unwatchFile, watchFile } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getOrInsert } from '@inferloom/core/collections';
import { failure, locate } from '@inferloom/core/errors';
import { decodeText } from '@inferloom/core/text-file';
import { byName, type Contents, type Person } from '@inferloom/faces/gallery/contents';
import { headerOf, parseJson, personToData, readStored } from '@inferloom/faces/gallery/format';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { rewriteFile, unlessMissing } from './rewrite-file';

/** A few frames of a stream. */
const POLL_MS = 100;

const REMEDIES: Record<string, string> = {
  ENOSPC: 'Free some space. Everyone enrolled before is kept.',
  EISDIR: 'Name a file, not a folder.',
  EACCES: 'Check the permissions of the file and its folder.',
  ELOCKED: 'Another process has been writing it for too long. Try again.',
};

const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

const deviceOf = async (folder: string): Promise<number | undefined> => (await stat(folder).catch(unlessMissing))?.dev;

/** One JSON file with a line a person, which each change replaces whole. */
export function openFileStore(path: string, onChange: () => void): GalleryStore {
  // Printing numbers is most of the cost of a write, so it is done once a person.
  const lines = new WeakMap<Person, string>();
  let known: { hash?: string; contents: Contents } = { contents: { people: new Map() } };
  /** The disk that the file was last seen on. */
  let device: number | undefined;

  async function noteDevice(): Promise<void> {
    const real = await realpath(path).catch(unlessMissing);
    if (real) device = await deviceOf(dirname(real));
  }

  /** Says whether the file holds a gallery. If it does not, what is known stays. */
  async function load(): Promise<boolean> {
    const bytes = await readFile(path).catch(unlessMissing);
    if (!bytes) return false;
    const hash = hashOf(bytes);
    if (hash !== known.hash) {
      const text = decodeText(bytes, 'The file', 'invalid-gallery');
      if (text === '') return false;
      known = { hash, contents: readStored(parseJson(text)) };
    }
    await noteDevice();
    return true;
  }

  async function read(): Promise<Contents> {
    if ((await load()) || !known.hash) return known.contents;
    const reason = 'The file is gone or empty. Its last contents stay in use until the gallery is closed.';
    throw failure('storage-failed', reason, 'Put it back, or mount its disk again.');
  }

  /** A file written under a mount point would be hidden, with its change, when the disk came back. */
  async function refuseIfUnmounted(): Promise<void> {
    if (!known.hash || device === (await deviceOf(dirname(path))) || (await load())) return;
    const reason = "The file's folder is gone, or its disk is not mounted.";
    throw failure('storage-failed', reason, 'Put it back, and repeat the change. Everyone enrolled before is kept.');
  }

  function print(contents: Contents): Uint8Array {
    const people = byName(contents).map((person) =>
      getOrInsert(lines, person, () => JSON.stringify(personToData(person))),
    );
    return Buffer.from(`${JSON.stringify(headerOf(contents)).slice(0, -1)},"people":[\n${people.join(',\n')}\n]}\n`);
  }

  async function update(edit: (contents: Contents) => Contents): Promise<Contents> {
    await refuseIfUnmounted();
    let next = known;
    await rewriteFile(path, async () => {
      await load();
      const contents = edit(known.contents);
      const bytes = contents === known.contents ? undefined : print(contents);
      next = bytes ? { hash: hashOf(bytes), contents } : known;
      return bytes;
    });
    known = next;
    // The change is already stored, so a failure here is ignored.
    await noteDevice().catch(() => {});
    return known.contents;
  }

  const fail = (thrown: unknown): never => {
    const { code = '' } = thrown as NodeJS.ErrnoException;
    throw locate(thrown, { file: path }, 'storage-failed', REMEDIES[code] ?? 'Check the path and the disk.');
  };

  // Polling follows a file that is replaced or is not there yet, on any file system, and keeps no process alive.
  watchFile(path, { interval: POLL_MS, persistent: false }, onChange);
  return {
    read: () => read().catch(fail),
    update: (edit) => update(edit).catch(fail),
    close: () => unwatchFile(path, onChange),
  };
}
