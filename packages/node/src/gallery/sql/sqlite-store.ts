import type { People } from '@inferloom/faces/gallery/people';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { failAt } from '../file-errors';
import { openFileStore } from '../file-store';
import { watch } from '../watch';
import { openSqlStore } from './sql-store';
import { isOtherFile, openSqlite } from './sqlite';

/** A file's contents count for more than its name, so one that holds JSON stays JSON. */
export function openSqliteStore(path: string, people: People, onChange: () => void): GalleryStore {
  try {
    if (isOtherFile(path)) return openFileStore(path, people, onChange);
  } catch (thrown) {
    failAt(path)(thrown);
  }
  const store = openSqlStore(openSqlite(path), people);
  const unwatch = watch(path, onChange);
  return {
    read: () => store.read().catch(failAt(path)),
    update: (draft) => store.update(draft).catch(failAt(path)),
    close() {
      unwatch();
      return store.close();
    },
  };
}
