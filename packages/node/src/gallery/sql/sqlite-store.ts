import type { People } from '@inferloom/faces/gallery/people';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { failAt } from '../file-errors';
import { openFileStore } from '../file-store';
import { watch } from '../watch';
import { openSqlStore } from './sql-store';
import { isOtherFile, openSqlite } from './sqlite';

const RECHECK_MS = 500;

/** A file's contents count for more than its name, so one that holds JSON stays JSON. */
export function openSqliteStore(path: string, people: People, onChange: () => void): GalleryStore {
  try {
    if (isOtherFile(path)) return openFileStore(path, people, onChange);
  } catch (thrown) {
    failAt(path)(thrown);
  }
  const store = openSqlStore(openSqlite(path), people);
  const unwatch = watch(path, onChange);
  // A change may leave the file's size and time as they were: on a disk that keeps whole seconds, or in a write-ahead
  // log. A failure is reported once, and not at each of these reads.
  let isReadable = false;
  const timer = setInterval(() => isReadable && onChange(), RECHECK_MS).unref();
  return {
    async read() {
      isReadable = false;
      await store.read().catch(failAt(path));
      isReadable = true;
    },
    update: (draft) => store.update(draft).catch(failAt(path)),
    close() {
      clearInterval(timer);
      unwatch();
      return store.close();
    },
  };
}
