import { constants } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getOrInsert } from '@inferloom/core/collections';
import { failure } from '@inferloom/core/errors';
import { decodeText } from '@inferloom/core/text-file';
import { byName, type Person } from '@inferloom/faces/gallery/contents';
import { jsonChunks, parseJson, personToJson, readStored } from '@inferloom/faces/gallery/format';
import type { Change, People } from '@inferloom/faces/gallery/people';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { failAt } from './file-errors';
import { rewriteFile, unlessMissing } from './rewrite-file';
import { watch } from './watch';

const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

const deviceOf = async (folder: string): Promise<number | undefined> => (await stat(folder).catch(unlessMissing))?.dev;

/** One JSON file with a line a person, which each change replaces whole. */
export function openFileStore(path: string, people: People, onChange: () => void): GalleryStore {
  // Printing numbers is most of the cost of a write, so it is done once a person.
  const lines = new WeakMap<Person, string>();
  /** Of the bytes that `people` come from. */
  let knownHash: string | undefined;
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
    if (hash !== knownHash) {
      const text = decodeText(bytes, 'The file', 'invalid-gallery');
      if (text === '') return false;
      people.replace(readStored(parseJson(text)));
      knownHash = hash;
    }
    await noteDevice();
    return true;
  }

  async function read(): Promise<void> {
    if ((await load()) || !knownHash) return;
    const reason = 'The file is gone or empty. Its last contents stay in use until the gallery is closed.';
    throw failure('storage-failed', reason, 'Put it back, or mount its disk again.');
  }

  /** A file written under a mount point would be hidden, with its change, when the disk came back. */
  async function refuseIfUnmounted(): Promise<void> {
    if (!knownHash || device === (await deviceOf(dirname(path))) || (await load())) return;
    const reason = "The file's folder is gone, or its disk is not mounted.";
    throw failure('storage-failed', reason, 'Put it back, and repeat the change. Everyone enrolled before is kept.');
  }

  async function print({ header, people: changed }: Change): Promise<Uint8Array> {
    const everyone = [...new Map([...people.people, ...changed]).values()].filter((person) => person !== undefined);
    const lineOf = (person: Person): string => getOrInsert(lines, person, () => personToJson(person));
    const bytes = await buffer(jsonChunks(header, byName(everyone), lineOf));
    // Node could not read more as one text.
    if (bytes.length <= constants.MAX_STRING_LENGTH) return bytes;
    throw failure('storage-failed', 'The gallery is too large for a JSON file.', 'Copy it to a .db file.');
  }

  async function update(draft: () => Change | undefined): Promise<void> {
    await refuseIfUnmounted();
    let written: { change: Change; bytes: Uint8Array } | undefined;
    await rewriteFile(path, async () => {
      await load();
      const change = draft();
      written = change && { change, bytes: await print(change) };
      return written?.bytes;
    });
    if (!written) return;
    people.apply(written.change);
    knownHash = hashOf(written.bytes);
    // The change is already stored, so a failure here is ignored.
    await noteDevice().catch(() => {});
  }

  return {
    read: () => read().catch(failAt(path)),
    update: (draft) => update(draft).catch(failAt(path)),
    close: watch(path, onChange),
  };
}
