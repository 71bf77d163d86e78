import { failure, InferloomError, type ModelConfig, type ModelFiles } from '@inferloom/core';
import { download, publicAddress, refuseStandIns } from './download';
import { sha256 } from './hash';
import type { Progress, StoreHost } from './host';
import { findInMirror, MANIFEST_NAME, type Manifest, mirrorKey, missingFromMirror, parseManifest } from './mirror';
import { seal, unseal } from './seal';
import { besideUrl, fileNameOf, inFolder, isHubName, locateSource, SAVED_MODEL } from './source';

export interface StoreOptions {
  /** The config's name. */
  pipeline?: string;
  mirror?: URL;
  cache: boolean;
  /** The bearer token for an address other than the hub's. */
  tokenFor?(url: URL): Promise<string | undefined>;
  onProgress?(progress: Progress): void;
}

export interface FileRequest extends Pick<ModelConfig, 'source' | 'sha256' | 'files'> {
  model: string;
  /** What a relative source is relative to. */
  base: string;
  signal?: AbortSignal;
}

export interface StoredFiles extends ModelFiles {
  /** The main file's name, and every file read so far by name. */
  name: string;
  read: Map<string, Uint8Array>;
  /** Caches the downloads that no hash vouches for. Call it once they have proved sound. */
  keep(): Promise<void>;
  /** Takes those out of the cache. It holds no bytes, so it may be kept for later. */
  forget(): Promise<void>;
}

/** Gets a model's files from wherever they are. Nothing enters the cache until a hash or a load has vouched for it. */
export class ModelStore {
  readonly #host: StoreHost;
  readonly #options: StoreOptions;
  #manifest: Promise<Manifest> | undefined;

  constructor(host: StoreHost, options: StoreOptions) {
    this.#host = host;
    this.#options = options;
  }

  /** A remote folder cannot be listed, so one that lacks the usual main file is asked for a SavedModel's. */
  async open(request: FileRequest): Promise<StoredFiles> {
    const { source } = request;
    const other = typeof source === 'string' && source.replace(/^([^?#]*\/)(?=$|[?#])/, `$1${SAVED_MODEL}`);
    return this.#open(request).catch((thrown) => {
      if (!other || other === source || !['download-failed', 'invalid-model'].includes(thrown?.code)) throw thrown;
      return this.#open({ ...request, source: other }).catch(() => Promise.reject(thrown));
    });
  }

  /** The hashes that the mirror lists for a source, its main file's first. No model is fetched. */
  async listedHashes(request: FileRequest): Promise<string[] | undefined> {
    if (!this.#options.mirror || typeof request.source !== 'string') return undefined;
    const { url, hashes } = await this.#locate(request.source, request.sha256?.toLowerCase(), request);
    const { [fileNameOf(url)]: main, ...others } = hashes ?? {};
    return main ? [main, ...Object.values(others).sort()] : undefined;
  }

  async #open(request: FileRequest): Promise<StoredFiles> {
    const { source } = request;
    const pinned = request.sha256?.toLowerCase();
    if (typeof source !== 'string') return openBytes(request, pinned);

    const { url, hashes } = await this.#locate(source, pinned, request);
    const { cache } = this.#host;
    const unproven = new Map<string, Uint8Array>();
    const unpinnedKeys: string[] = [];
    const read = new Map<string, Uint8Array>();
    const readFile = async (at: URL, name: string, hash: string | undefined): Promise<Uint8Array> => {
      const key = this.#cacheKey(at, hash);
      const { bytes, downloaded } = await this.#readFile(at, key, hash, request);
      if (key && !hash) unpinnedKeys.push(key);
      if (key && downloaded && hash) await cache.put(key, bytes);
      else if (key && downloaded) unproven.set(key, bytes);
      this.#options.onProgress?.({
        model: request.model,
        file: name,
        loaded: bytes.length,
        total: bytes.length,
        cached: !downloaded,
      });
      read.set(name, bytes);
      return bytes;
    };

    // A manifest may name one file any number of times, and in several spellings.
    const others = new Map<string, Promise<Uint8Array>>();
    const beside = async (other: string): Promise<Uint8Array> => {
      const at = besideUrl(url, other);
      if (!others.has(at.href)) others.set(at.href, readFile(at, other, hashes?.[other]));
      return others.get(at.href) as Promise<Uint8Array>;
    };

    const name = fileNameOf(url);
    return {
      name,
      read,
      address: this.#host.show(url),
      bytes: await readFile(url, name, pinned ?? hashes?.[name]),
      beside,
      keep: async () =>
        void (await Promise.all([...unproven].map(async ([key, bytes]) => cache.put(key, await seal(bytes))))),
      forget: forgetter(this.#host, unpinnedKeys),
    };
  }

  async #locate(
    source: string,
    pinned: string | undefined,
    request: FileRequest,
  ): Promise<{ url: URL; hashes?: Record<string, string> }> {
    const { mirror, pipeline } = this.#options;
    if (mirror) {
      this.#manifest ??= this.#readManifest(inFolder(mirror, MANIFEST_NAME), request.signal).catch((thrown) => {
        // A model that loads later asks again.
        this.#manifest = undefined;
        throw thrown;
      });
      const manifest = await this.#manifest;
      const entry = findInMirror(manifest, mirrorKey(source, pipeline, request.model), pinned);
      if (entry) return { url: inFolder(mirror, `${entry.folder}/${entry.main}`), hashes: entry.files };
      if (isHubName(source)) throw missingFromMirror(manifest, source, this.#host.show(mirror));
    }
    return { url: await locateSource(source, request.base, this.#host) };
  }

  /** Asked for afresh, so that a new pull takes effect; the last copy serves when there is no answer. */
  async #readManifest(url: URL, signal: AbortSignal | undefined): Promise<Manifest> {
    const { cache } = this.#host;
    const [key, address] = [this.#cacheKey(url), this.#host.show(url)];
    const remedy = 'Check that "mirror" names a folder made by "inferloom pull", and that it is served.';
    try {
      const bytes = await (url.protocol === 'file:' ? this.#readLocal(url) : download(url, { remedy, signal }));
      refuseStandIns(bytes, address);
      const manifest = parseManifest(bytes, address);
      if (key) await cache.put(key, bytes);
      return manifest;
    } catch (thrown) {
      if (!(thrown instanceof InferloomError)) throw thrown;
      const last = key && thrown.code === 'download-failed' && (await cache.get(key));
      if (last) return parseManifest(last, address);
      throw failure(thrown.code, thrown.reason, remedy, thrown.cause);
    }
  }

  /** With a hash in the key, a new file at an old address is a new entry, and a signed URL may change. */
  #cacheKey(url: URL, hash?: string): string | undefined {
    if (!this.#options.cache || !url.protocol.startsWith('http')) return undefined;
    return hash ? `${publicAddress(url)}?sha256=${hash}` : publicAddress(url) + url.search;
  }

  #readLocal(url: URL): Promise<Uint8Array> {
    if (this.#host.readFile) return this.#host.readFile(url);
    throw failure('file-error', `A page cannot read ${url}.`, 'Serve the file, and give its URL.');
  }

  async #readFile(
    url: URL,
    key: string | undefined,
    hash: string | undefined,
    request: FileRequest,
  ): Promise<{ bytes: Uint8Array; downloaded: boolean }> {
    const { cache, hub, show } = this.#host;
    const entry = key && (await cache.get(key));
    const cached = entry && (await unseal(entry, hash));
    if (cached) return { bytes: cached, downloaded: false };

    const { model, signal } = request;
    const downloaded = url.protocol !== 'file:';
    const isHub = URL.canParse(hub.endpoint) && url.origin === new URL(hub.endpoint).origin;
    const bytes = await (downloaded
      ? download(url, {
          signal,
          token: isHub ? hub.token : await this.#options.tokenFor?.(url),
          remedy: isHub
            ? hubRemedy(model)
            : 'Check the address, and that its server allows this origin (CORS) if a page loads it.',
          onProgress: (loaded, total) =>
            this.#options.onProgress?.({ model, file: fileNameOf(url), loaded, total, cached: false }),
        })
      : this.#readLocal(url));
    await check(bytes, show(url), hash);
    return { bytes, downloaded };
  }
}

function forgetter({ cache }: StoreHost, keys: string[]): () => Promise<void> {
  return async () => void (await Promise.all(keys.map((key) => cache.delete(key))));
}

function hubRemedy(model: string): string {
  return (
    `Either get the file another way and name it with --model ${model}=FILE (in code, the "models" option), ` +
    'or run "inferloom pull" where the hub answers and name that folder with --mirror FOLDER (the "mirror" option).'
  );
}

async function check(bytes: Uint8Array, address: string, hash: string | undefined): Promise<void> {
  refuseStandIns(bytes, address);
  const actual = hash && (await sha256(bytes));
  if (actual === hash) return;
  const reason = `${address} (${bytes.length} bytes) has the SHA-256 ${actual}, but ${hash} was expected.`;
  throw failure(
    'hash-mismatch',
    reason,
    'It is cut off, damaged or another version: get it again, or correct "sha256".',
  );
}

async function openBytes({ source, files = {}, model }: FileRequest, pinned: string | undefined): Promise<StoredFiles> {
  const toBytes = async (given: unknown): Promise<Uint8Array> =>
    given instanceof Uint8Array
      ? given
      : new Uint8Array(given instanceof Blob ? await given.arrayBuffer() : (given as ArrayBuffer));
  const [bytes, address] = [await toBytes(source), `The data given for "${model}"`];
  await check(bytes, address, pinned);
  const read = new Map([[model, bytes]]);
  const beside = async (name: string): Promise<Uint8Array> => {
    if (Object.hasOwn(files, name)) return read.set(name, await toBytes(files[name])).get(name) as Uint8Array;
    throw failure(
      'invalid-model',
      `The model needs the file "${name}" too.`,
      `Pass { source, files: { "${name}": bytes } }.`,
    );
  };
  const nothing = async (): Promise<void> => {};
  return { name: model, read, address, bytes, beside, keep: nothing, forget: nothing };
}
