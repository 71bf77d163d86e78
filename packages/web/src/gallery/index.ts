import { failure } from '@inferloom/core/errors';
import { Gallery, type GalleryOptions } from '@inferloom/faces/gallery/gallery';
import { openDatabaseStore } from './database-store';

export * from '@inferloom/faces/gallery/public';
export * from '@inferloom/faces/gallery/server-gallery';
export { openClusters } from '../clusters/open';

/**
 * Opens the gallery of this name in the origin's IndexedDB. A new one is empty.
 *
 * @example
 * const gallery = await openGallery('people');
 * await gallery.enrol('Ada', found[0]);
 * gallery.identify(face); // { name: 'Ada', similarity: 0.71 }, or null for a stranger
 */
export async function openGallery(name: string, options: GalleryOptions = {}): Promise<Gallery> {
  if (typeof name !== 'string' || name === '') {
    throw failure('invalid-options', 'The gallery has no name.', "Give one: openGallery('people').");
  }
  return Gallery.open((people, onChange) => openDatabaseStore(name, people, onChange), options);
}
