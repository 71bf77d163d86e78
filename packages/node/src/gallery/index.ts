import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { failure } from '@inferloom/core/errors';
import { isDatabaseUrl } from '@inferloom/faces/gallery/database-url';
import { Gallery, type GalleryOptions } from '@inferloom/faces/gallery/gallery';
import type { RemoteGallery } from '@inferloom/faces/gallery/remote';
import { openFileStore } from './file-store';

export * from '@inferloom/faces/gallery/public';
export * from '@inferloom/faces/gallery/server-gallery';
export { openClusters } from '../clusters/open';

/**
 * Opens the gallery in this file: SQLite if its name ends in `.db`, and otherwise JSON. One that does not exist is empty,
 * and is made by the first change. A `postgres://` URL opens one in Postgres. Each is held whole in memory.
 *
 * @example
 * const gallery = await openGallery('people.db');
 * await gallery.enrol('Ada', found[0]);
 * gallery.identify(face); // { name: 'Ada', similarity: 0.71 }, or null for a stranger
 */
export async function openGallery(file: string | URL, options: GalleryOptions = {}): Promise<Gallery> {
  if (isDatabaseUrl(file)) {
    const { openPostgresStore } = await import('./postgres/store');
    return Gallery.open((people, onChange) => openPostgresStore(file, people, onChange), options);
  }
  const path = file instanceof URL && file.protocol === 'file:' ? fileURLToPath(file) : file;
  if (typeof path !== 'string' || path === '' || path.includes('\0')) {
    throw failure('invalid-options', 'The gallery has no path.', "Give one: openGallery('people.db').");
  }
  const openStore = /\.db$/i.test(path) ? (await import('./sql/sqlite-store')).openSqliteStore : openFileStore;
  return Gallery.open((people, onChange) => openStore(resolve(path), people, onChange), options);
}

/**
 * Connects to the gallery in a Postgres database with pgvector, and makes its tables if need be. Each call is
 * asynchronous, and sees every change so far.
 *
 * @example
 * const gallery = await connectGallery('postgres://inferloom@localhost/faces');
 * await gallery.identify(face); // { name: 'Ada', similarity: 0.71 }, or null for a stranger
 */
export async function connectGallery(url: string | URL, options: GalleryOptions = {}): Promise<RemoteGallery> {
  return (await import('./postgres/connected-gallery')).connectPostgres(url, options);
}
