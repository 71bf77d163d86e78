import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { access, open, readdir, readFile, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import envPaths from 'env-paths';
import { publicAddress } from '../download';
import { useDigest } from '../hash';
import type { Allocate, FileCache, StoreHost } from '../host';
import { useFetch } from '../request';
import { resolveAddress } from '../source';
import { fileError } from './file-error';
import { proxiedFetch } from './proxied-fetch';
import { removeTempFiles, writeWhole } from './write-whole';

// Every download in Node gets its URL from `nodeStore`, so this runs before the first.
useFetch(proxiedFetch);
useDigest(async (bytes) => createHash('sha256').update(bytes).digest());

async function readInto(path: string | URL, allocate: Allocate | undefined): Promise<Uint8Array> {
  if (!allocate) return readFile(path);
  const file = await open(path);
  try {
    const { size } = await file.stat();
    // A pipe has no size, and Node has the error for a file that is too large.
    if (size === 0 || size >= 2 ** 31) return await file.readFile();
    const bytes = allocate(size);
    for (let at = 0; at < size; ) {
      const { bytesRead } = await file.read(bytes, at, size - at);
      if (bytesRead === 0) return bytes.subarray(0, at);
      at += bytesRead;
    }
    return bytes;
  } finally {
    await file.close();
  }
}

function cachePath(key: string): string {
  const folder = process.env.INFERLOOM_CACHE || envPaths('inferloom', { suffix: '' }).cache;
  return join(folder, createHash('sha256').update(key).digest('hex'));
}

const ignore = (): undefined => undefined;

/** Writes are atomic, so a crash or a second process never leaves half a file. */
const diskCache: FileCache = {
  async get(key, allocate) {
    const bytes = await readInto(cachePath(key), allocate).catch(ignore);
    // A cached file is not written again, so its stale temporary files are removed here.
    if (bytes) await removeTempFiles(cachePath(key));
    return bytes;
  },
  put: (key, ...pieces) => writeWhole(cachePath(key), pieces).then(() => true, ignore),
  delete: (key) => rm(cachePath(key), { force: true }).catch(ignore),
};

function show(url: URL): string {
  if (url.protocol !== 'file:') return publicAddress(url);
  const path = fileURLToPath(url);
  const fromHere = relative(process.cwd(), path);
  return fromHere === '' || fromHere.startsWith('..') || isAbsolute(fromHere) ? path : fromHere;
}

export const nodeStore: StoreHost = {
  resolve(reference, base) {
    if (/^file:/i.test(reference)) return pathToFileURL(fileURLToPath(new URL(reference, base)));
    if (/^(https?|data):/i.test(reference) || !base.startsWith('file:')) return new URL(reference, base);
    // A path is not a URL: it may hold "#", "?" or "%". A shell leaves the "~" in NAME=~/file as it is.
    const path = reference.replace(/^~(?=[\\/])/, () => homedir());
    return pathToFileURL(resolve(fileURLToPath(new URL('.', base)), path));
  },
  readFile: (url, enough, allocate) =>
    (enough ? buffer(createReadStream(url, { end: enough })) : readInto(url, allocate)).catch((thrown) =>
      Promise.reject(fileError(show(url), thrown)),
    ),
  listFolder: (url) => readdir(url).catch(ignore),
  exists: (url) =>
    access(url).then(
      () => true,
      () => false,
    ),
  pathOf: fileURLToPath,
  show,
  cache: diskCache,
  get hub() {
    return { endpoint: process.env.HF_ENDPOINT || 'https://huggingface.co', token: process.env.HF_TOKEN?.trim() };
  },
};

/** A config's reference as a full path, or as a URL if it is not a file. */
export function fullAddress(reference: string, base: string): string {
  const url = resolveAddress(reference, base, nodeStore);
  return url.protocol === 'file:' ? fileURLToPath(url) : url.href;
}
