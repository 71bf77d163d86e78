import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import { headerOf, readStored } from '@inferloom/faces/gallery/format';
import type { Change, People } from '@inferloom/faces/gallery/people';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';

const STORES = ['header', 'people'];

/** A database a gallery, and a record a person. IndexedDB orders the transactions of all tabs. */
export function openDatabaseStore(name: string, people: People, onChange: () => void): GalleryStore {
  const key = `inferloom-gallery:${name}`;
  const channel = new BroadcastChannel(key);
  channel.onmessage = onChange;
  let connection: IDBPDatabase | undefined;
  /** New with each write but a removal. With the number of people, it tells a tab whether its copy is the newest. */
  let revision: string | undefined;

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

  async function catchUp(transaction: IDBPTransaction<unknown, string[], 'readonly' | 'readwrite'>): Promise<void> {
    const header = await transaction.objectStore('header').get('header');
    const records = transaction.objectStore('people');
    if (header?.revision === revision && (await records.count()) === people.people.size) return;
    people.replace(
      header ? readStored({ ...header, people: await records.getAll() }) : { header: {}, people: new Map() },
    );
    revision = header?.revision;
  }

  async function read(): Promise<void> {
    const transaction = (await connect()).transaction(STORES);
    await Promise.all([catchUp(transaction), transaction.done]);
  }

  async function update(draft: () => Change | undefined): Promise<void> {
    const transaction = (await connect()).transaction(STORES, 'readwrite', { durability: 'strict' });
    const write = async (): Promise<{ change: Change; revision?: string } | undefined> => {
      await catchUp(transaction);
      const change = draft();
      if (!change) return undefined;
      const header = headerOf(change.header);
      // When the quota is full, a browser still takes a transaction that only deletes.
      const isRemoval =
        ![...change.people.values()].some(Boolean) &&
        JSON.stringify(header) === JSON.stringify(headerOf(people.header));
      const next = isRemoval ? revision : crypto.getRandomValues(new Uint32Array(3)).join('-');
      const records = transaction.objectStore('people');
      await Promise.all([
        ...[...change.people].map(([name, person]) => (person ? records.put(person) : records.delete(name))),
        isRemoval || transaction.objectStore('header').put({ ...header, revision: next }, 'header'),
      ]);
      return { change, revision: next };
    };
    const [written] = await Promise.all([write(), transaction.done]);
    if (!written) return;
    people.apply(written.change);
    revision = written.revision;
    channel.postMessage(null);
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
    update: (draft) => update(draft).catch(fail),
    close() {
      channel.close();
      disconnect();
    },
  };
}
