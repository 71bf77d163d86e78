import { access } from 'node:fs/promises';
import { plural, print } from '@inferloom/command';
import { failure } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';
import { isDatabaseUrl } from '../gallery/database-url';
import { Gallery } from '../gallery/gallery';
import { countPeople } from './find-faces';
import type { OpenGallery, ReachGallery } from './open';

/** One write, so the copy is whole or is not made at all. */
export async function copy(
  from: string,
  to: string,
  flags: { merge?: boolean },
  open: OpenGallery,
  reach: ReachGallery,
): Promise<void> {
  // A mistyped path would open as an empty gallery.
  if (!isDatabaseUrl(from)) await access(from).catch(throwFileError(from));
  const source = await open(from);
  await source.close();
  const target = await reach(to);
  try {
    if (!flags.merge && (await target.people({ limit: 1 })).length > 0) {
      const remedy = 'Name a new one, or add --merge, which takes people of the same name for one person.';
      throw failure('invalid-options', 'The gallery to copy to has people in it.', remedy);
    }
    const { added } = await target.import(Gallery.recordsOf(source));
    print(`Copied ${plural(added, 'photo')} of ${countPeople(source.people().length)}.`);
  } finally {
    await target.close();
  }
}
