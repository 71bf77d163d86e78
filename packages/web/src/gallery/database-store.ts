import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import { type Contents, changedPeople } from '@inferloom/faces/gallery/contents';
import { headerOf, readStored } from '@inferloom/faces/gallery/format';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';

const STORES = ['header', 'people'];

interface Snapshot {
  /** New with each write but a removal. With the number of people, it tells a tab whether its copy is the newest. */
  revision?: string;
  contents: Contents;
}

/** A database a gallery, and a record a person. IndexedDB orders the transactions of all tabs. */
export function openDatabaseStore(name: string, onChange: () => void): GalleryStore {
  const key = `inferloom-gallery:${name}`;
  const channel = new BroadcastChannel(key);
  channel.onmessage = onChange;
  let connection: IDBPDatabase | undefined;
  let known: Snapshot = { contents: { people: new Map() } };

  const disconnect = (): void => {
    connection?.close();
    connection = undefined;
  };

  /** The browser or another tab may end a connection. The next call then makes a new one. */
  const connect = async (): Promise<IDBPDatabase> => {
    connection ??= await openDB(key, 1, {
      upgrade(database) {
        database.createObjectStore('header');
        database.createObjectStore('people', { keyPath: 'name' });
      },
      blocking: disconnect,
      terminated: disconnect,
    });
    return connection;
  };

  async function newest(transaction: IDBPTransaction<unknown, string[], 'readonly' | 'readwrite'>): Promise<Snapshot> {
    const header = await transaction.objectStore('header').get('header');
    const count = await transaction.objectStore('people').count();
    if (header?.revision === known.revision && count === known.contents.people.size) return known;
    if (!header) return { contents: { people: new Map() } };
    const people = await transaction.objectStore('people').getAll();
    return { revision: header.revision, contents: readStored({ ...header, people }) };
  }

  async function read(): Promise<Contents> {
    const transaction = (await connect()).transaction(STORES);
    [known] = await Promise.all([newest(transaction), transaction.done]);
    return known.contents;
  }

  async function update(edit: (contents: Contents) => Contents): Promise<Contents> {
    const transaction = (await connect()).transaction(STORES, 'readwrite', { durability: 'strict' });
    const write = async (): Promise<Snapshot> => {
      const before = await newest(transaction);
      const contents = edit(before.contents);
      if (contents === before.contents) return before;
      const [added, header] = [changedPeople(contents, before.contents), headerOf(contents)];
      // When the quota is full, a browser still takes a transaction that only deletes.
      const isRemoval = added.length === 0 && JSON.stringify(header) === JSON.stringify(headerOf(before.contents));
      const revision = isRemoval ? before.revision : crypto.getRandomValues(new Uint32Array(3)).join('-');
      const people = transaction.objectStore('people');
      await Promise.all([
        ...changedPeople(before.contents, contents).map((person) => people.delete(person.name)),
        ...added.map((person) => people.put(person)),
        isRemoval || transaction.objectStore('header').put({ ...header, revision }, 'header'),
      ]);
      return { revision, contents };
    };
    const [after] = await Promise.all([write(), transaction.done]);
    if (after !== known) channel.postMessage(null);
    known = after;
    return after.contents;
  }

  const fail = (thrown: unknown): never => {
    if (thrown instanceof InferloomError) throw thrown;
    disconnect();
    const [reason, remedy] =
      (thrown as Error | null)?.name === 'QuotaExceededError'
        ? ["this site's storage is full.", 'Free some space. Everyone enrolled before is kept.']
        : [reasonOf(thrown), 'Allow this site to store data: private windows and embedded frames may not.'];
    throw failure('storage-failed', `IndexedDB cannot keep the gallery "${name}": ${reason}`, remedy, thrown);
  };

  return {
    read: () => read().catch(fail),
    update: (edit) => update(edit).catch(fail),
    close() {
      channel.close();
      disconnect();
    },
  };
}
