import { failure, type InferloomError } from '@inferloom/core';
import { check } from './check';
import { type DownloadOptions, download } from './download';
import type { FileCache, StoreHost } from './host';
import { unseal } from './seal';
import { type Copy, cacheKey } from './snapshot';

/** Where one model's files come from. */
export interface Origin {
  main: URL;
  /** The main file may have to be downloaded, and nothing has looked at this model yet. */
  isNew?: boolean;
  /** ONNX files that are known to be in the same place, as sources. */
  exports?: string[];
  read(url: URL, name: string): Promise<Copy>;
  keep?(): Promise<void>;
  forget?(): Promise<void>;
}

/** What an origin has of the store and the request. */
export interface Access {
  host: StoreHost;
  cache: FileCache;
  pinned: string | undefined;
  trustCache?: boolean;
  optionsFor(url: URL): Promise<DownloadOptions>;
}

/** A disk, a `data:` or `blob:` URL, or a mirror's folder with its `hashes`. None of them has anything to revalidate. */
export function plainOrigin(main: URL, access: Access, hashes?: Record<string, string>): Origin {
  const { host, cache, pinned } = access;
  return {
    main,
    async read(url, name) {
      if (hashes && !Object.hasOwn(hashes, name) && url.href !== main.href)
        throw notThere(host.show(url), 'Run "inferloom pull" again.');
      const hash = (url.href === main.href ? pinned : undefined) ?? hashes?.[name];
      const key = hash && url.protocol.startsWith('http') && cacheKey(url, hash);
      const entry = key && (await cache.get(key));
      const cached = entry && (await unseal(entry, hash));
      if (cached) return { bytes: cached, isCached: true };

      const isLocal = url.protocol === 'file:';
      const bytes = await (isLocal
        ? readLocal(url, host)
        : download(url, { ...(await access.optionsFor(url)), isFixed: true }));
      await check(bytes, host.show(url), hash);
      if (key) await cache.put(key, bytes);
      return { bytes, isCached: isLocal };
    },
  };
}

export function readLocal(url: URL, host: StoreHost): Promise<Uint8Array> {
  if (host.readFile) return host.readFile(url);
  throw failure('file-error', `A page cannot read ${url}.`, 'Serve the file, and give its URL.');
}

export function notThere(address: string, remedy: string): InferloomError {
  return failure('download-failed', `${address} does not exist.`, remedy);
}
