import { type FilePart, failure, type InferloomError } from '@inferloom/core';
import { readEntry } from './cache-entry';
import { type DownloadOptions, download } from './download';
import type { Allocate, StoreHost } from './host';
import { allocatorFor } from './large-file';
import { besideExport } from './main-file';
import { type CacheContext, cacheKey, type FileCopy, withPath } from './snapshot';
import { verify } from './verify';

/** Where one model's files come from. */
export interface Origin {
  main: URL;
  /** The model is not known to be cached, so its main file may have to be downloaded. */
  isNew?: boolean;
  /** The ONNX files in the same repository, as `hf:` names. */
  exports?: string[];
  /** Names the content of all its files, after `keep`. It is missing if a later start could not confirm it without reading them. */
  version?: string;
  read(url: URL, name: string): Promise<FileCopy>;
  /** Makes `main` the repository's own ONNX export, and says whether there is one. */
  useExport?(): boolean;
  /** Makes `main` a file of just this part, if that can be fetched alone. */
  usePart?(part: FilePart): Promise<void>;
  keep?(): Promise<void>;
  forget?(): Promise<void>;
}

/** What an origin needs from the store and the request. */
export interface OriginContext extends CacheContext {
  host: StoreHost;
  trustCache?: boolean;
  /** Only `version` is wanted, so no cached file is read. */
  isListing?: boolean;
  optionsFor(url: URL): Promise<DownloadOptions>;
}

/** A disk, a `data:` or `blob:` URL, or a mirror's folder with its `hashes`. None of these needs revalidating. */
export function plainOrigin(main: URL, context: OriginContext, hashes?: Record<string, string>): Origin {
  const { host, cache, pinned } = context;
  return {
    main,
    version: hashes && JSON.stringify([main, pinned, hashes]),
    async read(url, name) {
      const allocate = url.href === main.href ? allocatorFor(url.pathname, context.allocate) : undefined;
      if (hashes && !Object.hasOwn(hashes, name) && url.href !== main.href)
        throw missingFile(host.show(url), 'Run "inferloom pull" again.');
      const hash = (url.href === main.href ? pinned : undefined) ?? hashes?.[name];
      const key = hash && url.protocol.startsWith('http') && cacheKey(url, hash);
      const entry = key && (await cache.get(key, allocate));
      const cached = entry && (await readEntry(entry, hash));
      if (cached) return { bytes: cached, isCached: true };

      const isLocal = url.protocol === 'file:';
      const bytes = await (isLocal
        ? readLocal(url, host, allocate).catch((thrown) => {
            const inParent = !hashes && url.href !== main.href && besideExport(url.pathname);
            if (!inParent || !/does not exist/.test(thrown.reason)) throw thrown;
            return readLocal(withPath(url, inParent), host);
          })
        : download(url, { ...(await context.optionsFor(url)), isFixed: true, allocate }));
      await verify(bytes, host.show(url), hash);
      if (key) await cache.put(key, bytes);
      return { bytes, isCached: isLocal };
    },
  };
}

export function readLocal(url: URL, host: StoreHost, allocate?: Allocate): Promise<Uint8Array> {
  if (host.readFile) return host.readFile(url, undefined, allocate);
  throw failure('file-error', `A page cannot read ${url}.`, 'Serve the file, and give its URL.');
}

export function missingFile(address: string, remedy: string): InferloomError {
  return failure('download-failed', `${address} does not exist.`, remedy);
}
