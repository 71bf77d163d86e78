import type { FileCache } from '@inferloom/store/host';
import { PART_BYTES } from '@inferloom/store/large-file';

const CACHE_NAME = 'inferloom-models';

/** The Cache API is missing on insecure pages, and refuses when storage is full or private. */
async function attempt<T>(work: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await work(await caches.open(CACHE_NAME));
  } catch {
    return undefined;
  }
}

/** Opening the cache first would take one more round trip to the browser's process. */
async function read(key: string): Promise<Uint8Array | undefined> {
  const response = await caches.match(key, { cacheName: CACHE_NAME });
  return response && new Uint8Array(await response.arrayBuffer());
}

/** A response copies its body, so a large file is given to it a slice at a time. */
function streamOf(pieces: Uint8Array[]): ReadableStream<Uint8Array> {
  const slices = (function* () {
    for (const piece of pieces)
      for (let at = 0; at < piece.length; at += PART_BYTES) yield piece.slice(at, at + PART_BYTES);
  })();
  return new ReadableStream({
    pull(controller) {
      const { value } = slices.next();
      if (value) controller.enqueue(value);
      else controller.close();
    },
  });
}

export const cacheApi: FileCache = {
  get: (key) => read(key).catch(() => undefined),
  put: (key, ...pieces) => attempt((cache) => cache.put(key, new Response(streamOf(pieces))).then(() => true)),
  delete: (key) => attempt(async (cache) => void (await cache.delete(key))),
  keys: () => attempt(async (cache) => (await cache.keys()).map(({ url }) => url)),
};
