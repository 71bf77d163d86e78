import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { access, readdir, readFile, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { failure, type InferloomError, reasonOf } from '@inferloom/core';
import envPaths from 'env-paths';
import { publicAddress } from '../download';
import type { FileCache, StoreHost } from '../host';
import { useFetch } from '../request';
import { resolveAddress } from '../source';
import { proxiedFetch } from './proxied-fetch';
import { removeDrafts, writeWhole } from './write-whole';

// Whatever downloads in Node, be it a model, a config or a picture, has its address from `nodeStore`.
useFetch(proxiedFetch);

const FILE_FAULTS: Record<string, [reason: string, remedy: string]> = {
  ENOENT: ['does not exist.', 'Check the path.'],
  EISDIR: ['is a folder.', 'Name a file.'],
  ENOTDIR: ['has a file where a folder should be.', 'Check the path.'],
  EEXIST: ['has a file where a folder should be.', 'Check the path.'],
  ERR_FS_FILE_TOO_LARGE: ['is over the limit of 2 GB.', 'Use a smaller file, or a model with external data.'],
  EACCES: ['is not open to this user.', 'Check its permissions.'],
};

export function fileError(path: string, thrown: unknown): InferloomError {
  const { code = '' } = thrown as NodeJS.ErrnoException;
  // Most often a file's content in base64, which must not fill the message or its cause.
  if (code === 'ENAMETOOLONG') {
    const remedy = "To give a file's content, pass its bytes or a data: URL.";
    return failure('file-error', `${path.slice(0, 60)}… is too long for a path.`, remedy);
  }
  const fault = FILE_FAULTS[code];
  const [reason, remedy] = fault ?? [`cannot be used: ${reasonOf(thrown)}`, 'Check the path and the disk.'];
  return failure('file-error', `${path} ${reason}`, remedy, thrown);
}

function cachePath(key: string): string {
  const folder = process.env.INFERLOOM_CACHE || envPaths('inferloom', { suffix: '' }).cache;
  return join(folder, createHash('sha256').update(key).digest('hex'));
}

const ignore = (): undefined => undefined;

/** Writes are atomic, so a crash or a second process never leaves half a file. */
const diskCache: FileCache = {
  async get(key) {
    const bytes = await readFile(cachePath(key)).catch(ignore);
    // With the file there, no write will come to clear them.
    if (bytes) await removeDrafts(cachePath(key));
    return bytes;
  },
  put: (key, bytes) => writeWhole(cachePath(key), bytes).catch(ignore),
  delete: (key) => rm(cachePath(key), { force: true }).catch(ignore),
};

function show(url: URL): string {
  if (url.protocol !== 'file:') return publicAddress(url);
  const path = fileURLToPath(url);
  const near = relative(process.cwd(), path);
  return near === '' || near.startsWith('..') || isAbsolute(near) ? path : near;
}

export const nodeStore: StoreHost = {
  resolve(reference, base) {
    if (/^file:/i.test(reference)) return pathToFileURL(fileURLToPath(new URL(reference, base)));
    if (/^(https?|data):/i.test(reference) || !base.startsWith('file:')) return new URL(reference, base);
    // A path is not a URL: it may hold "#", "?" or "%". A shell leaves the "~" in NAME=~/file as it is.
    const path = reference.replace(/^~(?=[\\/])/, () => homedir());
    return pathToFileURL(resolve(fileURLToPath(new URL('.', base)), path));
  },
  readFile: (url, enough) =>
    (enough ? buffer(createReadStream(url, { end: enough })) : readFile(url)).catch((thrown) =>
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
