import { createHash } from 'node:crypto';
import { unwatchFile, watchFile } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { locate } from '@inferloom/core/errors';
import { decodeText } from '@inferloom/core/text-file';
import { byName, type Contents, type Person } from '@inferloom/faces/gallery/contents';
import { headerOf, parseJson, personToData, readStored } from '@inferloom/faces/gallery/format';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { rewriteFile, unlessMissing } from './rewrite-file';

const POLL_MS = 500;

const REMEDIES: Record<string, string> = {
  ENOSPC: 'Free some space. Everyone enrolled before is kept.',
  EISDIR: 'Name a file, not a folder.',
  EACCES: 'Check the permissions of the file and its folder.',
  ELOCKED: 'Another process has been writing it for too long. Try again.',
};

const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** One JSON file with a line a person, which each change replaces whole. */
export function openFileStore(path: string, onChange: () => void): GalleryStore {
  // Printing numbers is most of the cost of a write, so it is done once a person.
  const lines = new WeakMap<Person, string>();
  let known: { hash?: string; contents: Contents } = { contents: { people: new Map() } };

  async function read(): Promise<Contents> {
    const bytes = (await readFile(path).catch(unlessMissing)) ?? new Uint8Array();
    const hash = hashOf(bytes);
    if (hash !== known.hash) {
      const text = decodeText(bytes, 'The file', 'invalid-gallery');
      known = { hash, contents: text === '' ? { people: new Map() } : readStored(parseJson(text)) };
    }
    return known.contents;
  }

  function print(contents: Contents): Uint8Array {
    const people = byName(contents).map((person) => {
      if (!lines.has(person)) lines.set(person, JSON.stringify(personToData(person)));
      return lines.get(person);
    });
    return Buffer.from(`${JSON.stringify(headerOf(contents)).slice(0, -1)},"people":[\n${people.join(',\n')}\n]}\n`);
  }

  async function update(edit: (contents: Contents) => Contents): Promise<Contents> {
    let next = known;
    await rewriteFile(path, async () => {
      const contents = edit(await read());
      const bytes = contents === known.contents ? undefined : print(contents);
      next = bytes ? { hash: hashOf(bytes), contents } : known;
      return bytes;
    });
    known = next;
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
