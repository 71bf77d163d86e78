import { decodeText } from '@inferloom/core/text-file';
import type { ConfigSource } from '@inferloom/runtime/service/dialect';
import { isServed, readFileOrUrl } from '@inferloom/store/plain-files';
import { resolveAddress } from '@inferloom/store/source';

export interface Found {
  /** A full path, or a URL. */
  address: string;
  url: string;
  /** The places that were searched without success. Empty when it is there, or may be. */
  tried: string[];
}

const isLocal = (address: string): boolean => address.startsWith('file:');

/** Finds the files that a config names. */
export function filesOf({ base, request, store, settings }: ConfigSource) {
  // Konduit resolves paths from the working folder. A downloaded config has none; a page tries its own URL second.
  const starts = isLocal(base) ? [request.base, base] : isLocal(request.base) ? [base] : [base, request.base];
  const addressOf = (url: string): string => (isLocal(url) && store.pathOf?.(new URL(url))) || url;
  const bases = new Map<string, string>();
  return {
    /** Where Python runs. A page has none. */
    workingFolder: isLocal(base) ? addressOf(new URL('./.', request.base).href) : undefined,
    async find(path: string): Promise<Found> {
      const places = new Map(starts.map((start) => [resolveAddress(path, start, store).href, start]));
      for (const [url, start] of places) {
        const isThere = isLocal(url)
          ? await store.exists?.(new URL(url))
          : places.size === 1 || (!settings.mirror && (await isServed(new URL(url))));
        if (!isThere) continue;
        bases.set(path, start);
        return { address: addressOf(url), url, tried: [] };
      }
      // A mirror may have it, and a server that refuses HEAD may still answer GET.
      const url = resolveAddress(path, base, store).href;
      const tried = settings.mirror || !isLocal(url) ? [] : [...places.keys()].map(addressOf);
      return { address: addressOf(url), url, tried };
    },
    /** The base at which a path was found. */
    baseOf: (path: string): string => bases.get(path) ?? base,
    readText: async ({ url, address }: Found): Promise<string> =>
      decodeText(await readFileOrUrl(new URL(url), store), address, 'invalid-config'),
  };
}
