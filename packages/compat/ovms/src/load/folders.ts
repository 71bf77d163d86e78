import { failure } from '@inferloom/core';
import type { StoreHost } from '@inferloom/store/host';
import { isServed, readFileOrUrl } from '@inferloom/store/plain-files';
import { inFolder, resolveAddress } from '@inferloom/store/source';
import * as z from 'zod/mini';
import type { OvmsHost } from '../types';

/** In a mirror: what `inferloom pull` saw of the model folders, since a page cannot list them. */
export const LISTING_NAME = 'inferloom-ovms.json';

const listingSchema = z.object({
  version: z.literal(1),
  /** Both by path, as the config spells it. */
  folders: z.record(z.string(), z.array(z.string())),
  files: z.record(z.string(), z.string()),
});
export type Listing = z.output<typeof listingSchema>;

/** A listing is published, so it names nothing that the translator would ignore. */
const RELEVANT = /^\d+$|\.(xml|onnx|pdmodel|pb|tflite)$|^mapping_config\.json$/i;

async function list(folder: URL, likely: string[], store: StoreHost): Promise<string[] | undefined> {
  if (folder.protocol === 'file:') return store.listFolder?.(folder);
  // HTTP cannot test for a folder, so a version's folder is assumed to exist.
  const answers = await Promise.all(likely.map((name) => /^\d+$/.test(name) || isServed(inFolder(folder, name))));
  return likely.filter((_, index) => answers[index]);
}

/** The mirror's listing, or an empty one. */
export async function readListing(mirror: URL | undefined, store: StoreHost): Promise<Listing> {
  if (!mirror || !(await list(mirror, [LISTING_NAME], store))?.includes(LISTING_NAME)) {
    return { version: 1, folders: {}, files: {} };
  }
  const url = inFolder(mirror, LISTING_NAME);
  const text = new TextDecoder().decode(await readFileOrUrl(url, store));
  try {
    return listingSchema.parse(JSON.parse(text));
  } catch (thrown) {
    throw failure('invalid-options', `${store.show(url)} is damaged.`, 'Remove it, and run "inferloom pull".', thrown);
  }
}

/** Answers from `listing` where it can, and otherwise from the disk or a server. New answers are added to it. */
export function folderHost(base: string, listing: Listing, store: StoreHost): Pick<OvmsHost, 'list' | 'read'> {
  const { folders, files } = listing;
  // The names requested from a server depend on the model, so only the mirror's entries are reused.
  const mirrored = { ...folders };
  return {
    async list(folder, likely) {
      if (Object.hasOwn(mirrored, folder)) return mirrored[folder];
      const names = await list(resolveAddress(folder, base, store), likely, store);
      const earlier = Object.hasOwn(folders, folder) ? (folders[folder] as string[]) : [];
      if (names) folders[folder] = [...new Set([...earlier, ...names.filter((name) => RELEVANT.test(name))])];
      return names;
    },
    async read(file) {
      if (Object.hasOwn(files, file)) return new TextEncoder().encode(files[file]);
      const bytes = await readFileOrUrl(resolveAddress(file, base, store), store);
      files[file] = new TextDecoder().decode(bytes);
      return bytes;
    },
  };
}
