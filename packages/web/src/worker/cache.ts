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
  get: (key) =>
    attempt(async (cache) => {
      const response = await cache.match(key);
      return response && new Uint8Array(await response.arrayBuffer());
    }),
  put: (key, ...pieces) => attempt((cache) => cache.put(key, new Response(streamOf(pieces))).then(() => true)),
  delete: (key) => attempt(async (cache) => void (await cache.delete(key))),
  keys: () => attempt(async (cache) => (await cache.keys()).map(({ url }) => url)),
};
