import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { failure } from '@inferloom/core/errors';
import { Gallery, type GalleryOptions } from '@inferloom/faces/gallery/gallery';
import { openFileStore } from './file-store';

export * from '@inferloom/faces/gallery/public';
export * from '@inferloom/faces/gallery/server-gallery';
export { openClusters } from '../clusters/open';

/**
 * Opens the gallery in this file. One that does not exist is empty, and is made by the first change.
 *
 * @example
 * const gallery = await openGallery('people.json');
 * await gallery.enrol('Ada', found[0]);
 * gallery.identify(face); // { name: 'Ada', similarity: 0.71 }, or null for a stranger
 */
export async function openGallery(file: string | URL, options: GalleryOptions = {}): Promise<Gallery> {
  const path = file instanceof URL && file.protocol === 'file:' ? fileURLToPath(file) : file;
  if (typeof path !== 'string' || path === '' || path.includes('\0')) {
    throw failure('invalid-options', 'The gallery has no path.', "Give one: openGallery('people.json').");
  }
  return Gallery.open((onChange) => openFileStore(resolve(path), onChange), options);
}
