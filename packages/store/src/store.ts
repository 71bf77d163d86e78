import {
  type FilePart,
  failure,
  getOrInsert,
  InferloomError,
  type ModelConfig,
  type ModelFiles,
  quoted,
  type SidecarFiles,
} from '@inferloom/core';
import { type DownloadOptions, download } from './download';
import type { FileCache, Progress, StoreHost } from './host';
import { hubRemedy, Revisions, repositoryOf } from './hub';
import { allocateShrinkable } from './large-file';
import { refuseShard, SAVED_MODEL } from './main-file';
import {
  findInMirror,
  MANIFEST_NAME,
  type Manifest,
  type MirrorEntry,
  mirrorKey,
  missingFromMirror,
  parseManifest,
  withEmbed,
} from './mirror';
import { type Origin, type OriginContext, plainOrigin, readLocal } from './origin';
import { remoteOrigin } from './remote';
import { cacheKey } from './snapshot';
import { besideUrl, fileNameOf, inFolder, isHubName, lacksHubPrefix, locateSource } from './source';
import { refusePlaceholder, verify } from './verify';

const nothing = async (): Promise<undefined> => undefined;
const NO_CACHE: FileCache = { get: nothing, put: nothing, delete: nothing };

export interface StoreOptions {
  /** The config's name. */
  pipeline?: string;
  mirror?: URL;
  cache: boolean;
  /** The pipeline has loaded before, so cached files are used without revalidation. */
  trustCache?: boolean;
  /** The bearer token for an address other than the hub's. */
  tokenFor?(url: URL): Promise<string | undefined>;
  onProgress?(progress: Progress): void;
}

export interface FileRequest extends Pick<ModelConfig, 'source' | 'sha256' | 'files' | 'quantisedFrom' | 'embed'> {
  model: string;
  /** What a relative source is relative to. */
  base: string;
  signal?: AbortSignal;
  /** The main file may be put in a buffer that can shrink, if it is a large ONNX or safetensors file. */
  mayShrink?: boolean;
  /** Called before the main file is downloaded, to refuse a model by the small files beside it, or to narrow it. */
  vet?(files: Omit<ModelFiles, 'bytes'>): Promise<FilePart | undefined>;
}

export interface StoredFiles extends SidecarFiles {
  /** The main file's name, and every file read so far by name. */
  name: string;
  read: Map<string, Uint8Array>;
  /** The files that only describe how to use the model, and are not part of its identity. */
  sidecars: Set<string>;
  /** Caches the downloads that have no pinned hash. Call it once the model has loaded. */
  keep(): Promise<void>;
  /** After `keep`: names the content of all the files, if `currentVersion` could confirm it. */
  version?(): string | undefined;
  /** Removes those from the cache. It keeps no bytes alive, so it may be stored for later. */
  forget(): Promise<void>;
}

/** Gets a model's files from wherever they are. A file is cached only once it has matched a hash, or has loaded. */
export class ModelStore {
  readonly #host: StoreHost;
  readonly #options: StoreOptions;
  readonly #cache: FileCache;
  readonly #revisions = new Revisions();
  #manifest: Promise<Manifest> | undefined;

  constructor(host: StoreHost, options: StoreOptions) {
    this.#host = host;
    this.#options = options;
    this.#cache = options.cache ? host.cache : NO_CACHE;
  }

  /** A folder on the web cannot be listed, so if its usual main file is missing, a SavedModel's is tried. */
  async open(request: FileRequest): Promise<StoredFiles> {
    const { source } = request;
    const other = typeof source === 'string' && source.replace(/^([^?#]*\/)(?=$|[?#])/, `$1${SAVED_MODEL}`);
    return this.#open(request).catch((thrown) => {
      if (other && lacksHubPrefix(source) && thrown?.reason?.endsWith(`${source} does not exist.`))
        throw failure(thrown.code, thrown.reason, `Check the path. For a model on the hub, write hf:${source}.`);
      if (!other || other === source || !['download-failed', 'invalid-model'].includes(thrown?.code)) throw thrown;
      return this.#open({ ...request, source: other }).catch(() => Promise.reject(thrown));
    });
  }

  /** The hashes that the mirror lists for a source, its main file's first. No model is fetched. */
  async listedHashes(request: FileRequest): Promise<string[] | undefined> {
    const entry = typeof request.source === 'string' ? await this.#inMirror(request.source, request) : undefined;
    const { [entry?.main ?? '']: main, ...others } = entry?.files ?? {};
    return main ? [main, ...Object.values(others).sort()] : undefined;
  }

  /** The key of a source's main file, if that is on the web. */
  async keyOf({ source, base, sha256 }: FileRequest): Promise<string | undefined> {
    const url = typeof source === 'string' ? await locateSource(source, base, this.#host) : undefined;
    return url?.protocol.startsWith('http') ? cacheKey(url, sha256?.toLowerCase()) : undefined;
  }

  /** The `version` of what `open` would give now, if that can be told without reading it. */
  async currentVersion(request: FileRequest): Promise<string | undefined> {
    if (typeof request.source !== 'string') return undefined;
    return (await this.#originOf(request.source, request.sha256?.toLowerCase(), request, true)).version;
  }

  async #open(request: FileRequest): Promise<StoredFiles> {
    const { source } = request;
    const pinned = request.sha256?.toLowerCase();
    if (typeof source !== 'string') return openBytes(request, pinned);

    const origin = await this.#originOf(source, pinned, request);
    refuseShard(fileNameOf(origin.main), this.#host.show(origin.main));
    if (origin.isNew) await this.#vet(origin, request);
    const { main } = origin;
    const [name, address] = [fileNameOf(main), this.#host.show(main)];
    const read = new Map<string, Uint8Array>();
    const get = async (url: URL, file: string): Promise<Uint8Array> => {
      const { bytes, isCached: cached } = await origin.read(url, file);
      this.#options.onProgress?.({ model: request.model, file, loaded: bytes.length, total: bytes.length, cached });
      return bytes;
    };
    const readFile = async (url: URL, file: string): Promise<Uint8Array> =>
      read.set(file, await get(url, file)).get(file) as Uint8Array;
    const peek = async (other: string): Promise<Uint8Array> => read.get(other) ?? get(besideUrl(main, other), other);

    // A manifest may name one file any number of times, and in several spellings.
    const others = new Map<string, Promise<Uint8Array>>();
    const beside = async (other: string): Promise<Uint8Array> => {
      const at = besideUrl(main, other);
      return getOrInsert(others, at.href, () => readFile(at, other));
    };

    const bytes = await readFile(main, name);
    const [keep, forget] = [async () => origin.keep?.(), origin.forget ?? nothing];
    return { name, address, bytes, beside, peek, keep, forget, version: () => origin.version, ...withSidecars(read) };
  }

  /** This may change the origin's main file. */
  async #vet(origin: Origin, { vet }: FileRequest): Promise<void> {
    const { main, exports = [] } = origin;
    const beside = async (name: string): Promise<Uint8Array> => (await origin.read(besideUrl(main, name), name)).bytes;
    const part = await vet?.({ name: fileNameOf(main), address: this.#host.show(main), beside }).catch((thrown) => {
      // Many repositories have the ONNX export that the remedy asks for.
      if (!/^Export the model to ONNX/.test(thrown.remedy) || exports.length === 0) throw thrown;
      if (origin.useExport?.()) return undefined;
      throw failure(thrown.code, thrown.reason, `Name an ONNX file of its repository: ${quoted(exports)}.`);
    });
    if (part) await origin.usePart?.(part);
  }

  async #originOf(
    source: string,
    pinned: string | undefined,
    request: FileRequest,
    isListing?: boolean,
  ): Promise<Origin> {
    const context: OriginContext = {
      host: this.#host,
      cache: this.#cache,
      pinned,
      optionsFor: (url) => this.#optionsFor(url, request),
      trustCache: this.#options.trustCache,
      isListing,
      embed: request.embed,
      allocate: request.mayShrink ? allocateShrinkable : undefined,
    };
    const mirrored = await this.#inMirror(source, request);
    if (mirrored) return plainOrigin(mirrored.url, { ...context, pinned: mirrored.pinned }, mirrored.files);
    const url = await locateSource(source, request.base, this.#host);
    return url.protocol.startsWith('http') ? remoteOrigin(url, context, this.#revisions) : plainOrigin(url, context);
  }

  /** A mirror never falls back to the hub. In place of a quantised model of the hub's, it may hold the original. */
  async #inMirror(
    source: string,
    request: FileRequest,
  ): Promise<(MirrorEntry & { url: URL; pinned?: string }) | undefined> {
    const { mirror, pipeline } = this.#options;
    if (!mirror) return undefined;
    this.#manifest ??= this.#readManifest(inFolder(mirror, MANIFEST_NAME), request.signal).catch((thrown) => {
      // A model that loads later asks again.
      this.#manifest = undefined;
      throw thrown;
    });
    const [manifest, plain] = [await this.#manifest, mirrorKey(source, pipeline, request.model)];
    const key = [withEmbed(plain, request.embed)].find((each) => Object.hasOwn(manifest.sources, each)) ?? plain;
    const originals = isHubName(source) ? (request.quantisedFrom ?? []) : [];
    for (const pinned of [request.sha256, originals].flat().map((hash) => hash?.toLowerCase())) {
      const entry = findInMirror(manifest, key, pinned);
      if (entry) return { ...entry, pinned, url: inFolder(mirror, `${entry.folder}/${entry.main}`) };
    }
    if (isHubName(source)) throw missingFromMirror(manifest, source, this.#host.show(mirror));
    return undefined;
  }

  /** Always downloaded, so that a new pull takes effect. The cached copy is the fallback when that fails. */
  async #readManifest(url: URL, signal: AbortSignal | undefined): Promise<Manifest> {
    const [key, address] = [url.protocol.startsWith('http') && cacheKey(url), this.#host.show(url)];
    const remedy = 'Check that "mirror" names a folder made by "inferloom pull", and that it is served.';
    const last = key && (await this.#cache.get(key));
    if (last && this.#options.trustCache) return parseManifest(last, address);
    try {
      const bytes = await (url.protocol === 'file:'
        ? readLocal(url, this.#host)
        : download(url, { remedy, signal, hasFallback: Boolean(last) }));
      refusePlaceholder(bytes, address);
      const manifest = parseManifest(bytes, address);
      if (key) await this.#cache.put(key, bytes);
      return manifest;
    } catch (thrown) {
      if (!(thrown instanceof InferloomError)) throw thrown;
      if (last && thrown.code === 'download-failed') return parseManifest(last, address);
      throw failure(thrown.code, thrown.reason, remedy, thrown.cause);
    }
  }

  async #optionsFor(url: URL, { model, signal }: FileRequest): Promise<DownloadOptions> {
    const { endpoint, token } = this.#host.hub;
    const isHub = URL.canParse(endpoint) && url.origin === new URL(endpoint).origin;
    return {
      signal,
      token: isHub ? token : await this.#options.tokenFor?.(url),
      remedy: isHub
        ? (httpError) => hubRemedy(model, repositoryOf(url, endpoint), httpError)
        : 'Check the address, and that its server allows this origin (CORS) if a page loads it.',
      onProgress: (loaded, total) =>
        this.#options.onProgress?.({ model, file: fileNameOf(url), loaded, total, cached: false }),
    };
  }
}

function withSidecars(read: StoredFiles['read']): Pick<StoredFiles, 'read' | 'sidecars' | 'addSidecar'> {
  const sidecars = new Set<string>();
  const addSidecar = (name: string, bytes: Uint8Array): void => {
    if (!read.has(name)) sidecars.add(name);
    read.set(name, bytes);
  };
  return { read, sidecars, addSidecar };
}

async function openBytes({ source, files = {}, model }: FileRequest, pinned: string | undefined): Promise<StoredFiles> {
  const toBytes = async (given: unknown): Promise<Uint8Array> =>
    given instanceof Uint8Array
      ? given
      : new Uint8Array(given instanceof Blob ? await given.arrayBuffer() : (given as ArrayBuffer));
  const [bytes, address] = [await toBytes(source), `The data given for "${model}"`];
  await verify(bytes, address, pinned);
  const read = new Map([[model, bytes]]);
  const peek = async (name: string): Promise<Uint8Array> => {
    if (Object.hasOwn(files, name)) return toBytes(files[name]);
    throw failure(
      'invalid-model',
      `The model needs the file "${name}" too.`,
      `Pass { source, files: { "${name}": bytes } }.`,
    );
  };
  const beside = async (name: string): Promise<Uint8Array> => read.set(name, await peek(name)).get(name) as Uint8Array;
  return { name: model, address, bytes, beside, peek, keep: nothing, forget: nothing, ...withSidecars(read) };
}
