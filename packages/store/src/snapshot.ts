import { getOrInsert } from '@inferloom/core/collections';
import { validate } from '@inferloom/core/config/validate';
import * as z from 'zod/mini';
import { appendHash, readEntry } from './cache-entry';
import { publicAddress } from './download';
import { sha256 } from './hash';
import type { Allocate, FileCache } from './host';
import { allocatorFor } from './large-file';

/** Files are keyed by the path of their URL. */
const indexSchema = z.object({
  main: z.string(),
  /** The commits of a hub's repository that are known to have just these files, the newest last. */
  commits: z.array(z.string()),
  /** `null` for a file that was requested and does not exist. */
  files: z.record(z.string(), z.nullable(z.object({ hash: z.string(), version: z.optional(z.string()) }))),
  /** The model has loaded from these files. */
  isWhole: z.boolean(),
});
type Index = z.output<typeof indexSchema>;

export interface CacheContext {
  cache: FileCache;
  pinned: string | undefined;
  /** For the main file. */
  allocate?: Allocate;
  /** The model's setting of that name. */
  embed?: string;
}

export interface FileCopy {
  bytes: Uint8Array;
  version?: string;
  isCached: boolean;
}

export const withPath = (url: URL, pathname: string): URL => Object.assign(new URL(url), { pathname });

/** With a hash in the key, a new file at an old address is a new entry, and a signed URL may change. */
export const cacheKey = (url: URL, hash?: string): string =>
  publicAddress(url) + (hash ? `?sha256=${hash}` : url.search);

/** The key of an entry that belongs with a file's. */
export const keyBeside = (key: string, name: string): string => `${key}${key.includes('?') ? '&' : '?'}${name}`;

/**
 * What the cache holds of one source. An index has the hashes of the files that loaded together, so that files of two
 * revisions are never taken for one model. Files that were cached with no index are found as they are asked for.
 */
export class Snapshot {
  /** The path of the main file. */
  main: string;
  index: Index | undefined;
  /** The main file and every file in the index are cached and undamaged. */
  isIntact = false;
  /** The keys of the entries that have no pinned hash. */
  readonly unpinnedKeys = new Set<string>();
  readonly #cache: FileCache;
  readonly #source: URL;
  readonly #pinned: string | undefined;
  readonly #allocate: Allocate | undefined;
  readonly #indexKey: string;
  readonly #copies = new Map<string, Promise<FileCopy | undefined>>();
  /** The hash of the file under each key that has been read or written. */
  readonly #stored = new Map<string, string | undefined>();

  constructor(source: URL, main: string, { cache, pinned, allocate, embed }: CacheContext) {
    this.#allocate = allocate;
    this.#cache = cache;
    this.#source = source;
    this.main = main;
    this.#pinned = pinned;
    // Each tower of a checkpoint has files of its own.
    this.#indexKey = keyBeside(cacheKey(source, pinned), embed ? `inferloom-index=${embed}` : 'inferloom-index');
    this.unpinnedKeys.add(this.#indexKey);
  }

  /** With `isListing`, it takes the index's word for the files. */
  async load(isListing?: boolean): Promise<void> {
    const entry = await this.#cache.get(this.#indexKey);
    const bytes = entry && (await readEntry(entry, undefined));
    this.index = bytes && validate(indexSchema, JSON.parse(new TextDecoder().decode(bytes))).value;
    this.main = this.index?.main ?? this.main;
    if (isListing) {
      this.isIntact = Boolean(this.index?.isWhole);
      return;
    }
    const listed = Object.entries(this.index?.files ?? {}).flatMap(([path, file]) => (file ? path : []));
    const copies = await Promise.all([this.main, ...listed].map((path) => this.get(path)));
    // A missing index is allowed, but a damaged one means that the files may not belong together.
    this.isIntact = copies.every(Boolean) && !(entry && !this.index);
  }

  get(path: string): Promise<FileCopy | undefined> {
    return getOrInsert(this.#copies, path, () => this.#read(path));
  }

  async #read(path: string): Promise<FileCopy | undefined> {
    const listed = this.index?.files[path];
    if (this.index && !listed) return undefined;
    const pinned = path === this.main ? this.#pinned : undefined;
    const key = this.index || pinned ? this.#keyOf(path) : cacheKey(withPath(this.#source, path));
    if (!pinned) this.unpinnedKeys.add(key);
    const entry = await this.#cache.get(key, path === this.main ? allocatorFor(path, this.#allocate) : undefined);
    const bytes = entry && (await readEntry(entry, pinned));
    const hash = bytes && (await sha256(bytes));
    this.#stored.set(key, hash);
    if (!bytes || (listed && listed.hash !== hash)) return undefined;
    return { bytes, version: listed?.version, isCached: true };
  }

  /** The keys of a pinned model's other files include its hash, so a model with another pin does not get them. */
  #keyOf(path: string): string {
    const key = cacheKey(withPath(this.#source, path), this.#pinned);
    return this.#pinned && path !== this.main ? `${key}&beside` : key;
  }

  /** The index is written first, so after an interruption the old files fail its hashes. */
  async save(copies: Map<string, FileCopy | null>, commit: string | undefined, isWhole: boolean): Promise<void> {
    const old = this.index;
    const files: Index['files'] = {};
    for (const [path, copy] of [...copies].sort(([a], [b]) => (a < b ? -1 : 1)))
      files[path] = copy && { hash: await sha256(copy.bytes), version: copy.version };
    const isUnchanged = (path: string): boolean => files[path]?.hash === old?.files[path]?.hash;
    const earlier = old && Object.keys({ ...old.files, ...files }).every(isUnchanged) ? old.commits : [];
    const commits = commit ? [...earlier.filter((other) => other !== commit), commit].slice(-16) : [];
    this.index = { main: this.main, commits, files, isWhole };
    const text = JSON.stringify(this.index);
    if (text !== JSON.stringify(old))
      await this.#cache.put(this.#indexKey, ...(await appendHash(new TextEncoder().encode(text))));

    for (const [path, copy] of copies) {
      const [key, isPinned] = [this.#keyOf(path), this.#pinned && path === this.main];
      const hash = files[path]?.hash;
      if (!copy || this.#stored.get(key) === hash) continue;
      if (!isPinned) this.unpinnedKeys.add(key);
      await this.#cache.put(key, ...(isPinned ? [copy.bytes] : await appendHash(copy.bytes)));
      this.#stored.set(key, hash);
    }
  }
}
