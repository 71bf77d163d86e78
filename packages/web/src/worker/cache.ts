import type { FileCache } from '@inferloom/store/host';

const CACHE_NAME = 'inferloom-models';

/** The Cache API is missing on insecure pages, and refuses when storage is full or private. */
async function attempt<T>(work: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await work(await caches.open(CACHE_NAME));
  } catch {
    return undefined;
  }
}

export const cacheApi: FileCache = {
  get: (key) =>
    attempt(async (cache) => {
      const response = await cache.match(key);
      return response && new Uint8Array(await response.arrayBuffer());
    }),
  put: (key, bytes) => attempt((cache) => cache.put(key, new Response(bytes as Uint8Array<ArrayBuffer>))),
  delete: (key) => attempt(async (cache) => void (await cache.delete(key))),
};
