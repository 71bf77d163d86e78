import type { People } from '@inferloom/faces/gallery/people';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { openSqlStore } from '../sql/sql-store';
import { readState } from '../sql/tables';
import { PostgresDatabase } from './database';
import { POLL_MS } from './photo-cache';

/** The store of `openGallery`. It polls, since LISTEN misses changes during an outage and fails behind a pooler. */
export async function openPostgresStore(url: unknown, people: People, onChange: () => void): Promise<GalleryStore> {
  const database = await PostgresDatabase.open(url);
  const store = openSqlStore(database, people);
  let seen: string | undefined;
  let isOpen = true;

  async function poll(): Promise<void> {
    const mark = await database.read(readState).then(
      ({ id, revision }) => `${id} ${revision}`,
      () => 'failed',
    );
    if (!isOpen) return;
    // So an outage is reported once, by the read that then fails.
    if (mark !== seen) onChange();
    seen = mark;
    timer.refresh();
  }

  const timer = setTimeout(poll, POLL_MS).unref();
  return {
    ...store,
    read: () =>
      store.read().catch((thrown) => {
        // The next poll that succeeds then reads again.
        seen = 'failed';
        throw thrown;
      }),
    close() {
      isOpen = false;
      clearTimeout(timer);
      return store.close();
    },
  };
}
