import { type FilePart, failure, InferloomError, quoted } from '@inferloom/core';
import { downloadIfChanged, hasVersion, publicAddress } from './download';
import { sha256 } from './hash';
import type { FileCache } from './host';
import { atCommit, type Repository, type Revision, type Revisions, repositoryOf } from './hub';
import { allocatorFor } from './large-file';
import { besideExport, chooseMain, EXPORTS, MAIN_FILES, onnxAmong } from './main-file';
import { missingFile, type Origin, type OriginContext } from './origin';
import { httpErrorIn } from './request';
import { type FileCopy, Snapshot, withPath } from './snapshot';
import { besideUrl, encodePath } from './source';
import { verify } from './verify';

/** In the name of a file that holds only a part of the server's. */
const PART = /\.part-[a-z]+(?=\.safetensors$)/;

/** `source` is the URL of a file or of a folder. */
export async function remoteOrigin(source: URL, context: OriginContext, revisions: Revisions): Promise<Origin> {
  const remote = new Remote(source, context);
  await remote.open(revisions);
  return remote;
}

/** A model on the web. Either all its files come from the cache or all are checked with the server, never a mix. */
class Remote implements Origin {
  readonly forget: () => Promise<void>;
  /** `current`: the cache is up to date. `offline`: the server cannot confirm it. `online`: each file is requested. */
  #mode: 'current' | 'offline' | 'online' = 'online';
  #revision: Revision = {};
  /** A file that was asked for could not be had, and is not known to be missing. */
  #isIncomplete = false;
  readonly #source: URL;
  readonly #context: OriginContext;
  readonly #repository: Repository | undefined;
  readonly #snapshot: Snapshot;
  /** By path, with `null` for a file that does not exist. */
  readonly #copies = new Map<string, FileCopy | null>();

  constructor(source: URL, context: OriginContext) {
    this.#source = source;
    this.#context = context;
    this.#repository = repositoryOf(source, context.host.hub.endpoint);
    const main = source.pathname.endsWith('/') ? besideUrl(source, MAIN_FILES[0]) : source;
    this.#snapshot = new Snapshot(source, main.pathname, context);
    this.forget = keyDeleter(context.cache, this.#snapshot.unpinnedKeys);
  }

  get main(): URL {
    return withPath(this.#source, this.#snapshot.main);
  }

  get isNew(): boolean {
    return this.#mode === 'online';
  }

  get version(): string | undefined {
    const { index, isIntact } = this.#snapshot;
    const isOnline = this.#mode === 'online';
    if (!index || this.#isIncomplete || (this.#context.isListing && (isOnline || !isIntact))) return undefined;
    const files = Object.entries(index.files);
    const isFixed = this.#context.pinned || this.#repository;
    if (!isFixed && files.some(([, file]) => file && !file.version)) return undefined;
    return JSON.stringify([index.main, files.map(([path, file]) => [path, file?.hash])]);
  }

  get exports(): string[] {
    const { name, revision } = this.#repository ?? {};
    const at = revision === 'main' ? '' : `@${revision}`;
    return onnxAmong(this.#revision.files ?? []).map((file) => `hf:${name}${at}/${file}`);
  }

  async open(revisions: Revisions): Promise<void> {
    const [snapshot, repository] = [this.#snapshot, this.#repository];
    await snapshot.load(this.#context.isListing);
    const { isIntact, index } = snapshot;
    const commits = index?.commits ?? [];
    if (isIntact && (this.#context.pinned || repository?.isCommit || this.#context.trustCache)) {
      [this.#mode, this.#revision] = ['current', { commit: commits.at(-1) }];
      return;
    }
    const isFolder = this.#source.pathname.endsWith('/');
    if (repository && (isFolder || !repository.isCommit)) {
      const options = { ...(await this.#context.optionsFor(this.main)), onProgress: undefined, hasFallback: isIntact };
      this.#revision = await revisions.resolve(repository, this.main, commits, options).catch((thrown) => {
        if (!(thrown instanceof InferloomError && (isIntact || repository.isCommit))) throw thrown;
        if (isIntact) this.#mode = 'offline';
        return {};
      });
    }
    const { commit } = this.#revision;
    const isPart = PART.test(snapshot.main) && snapshot.main !== this.#source.pathname;
    if (isIntact && commit && commits.includes(commit)) this.#mode = 'current';
    else if (isIntact && !commit && isPart) this.#mode = 'offline';
    else if (isIntact && !commit && this.#mode === 'online')
      await (this.#context.isListing ? this.#confirm() : this.#revalidate());
    if (!repository) return;
    if (isPart && this.#mode === 'online') snapshot.main = snapshot.main.replace(PART, '');
    revisions.use(repository, commit ? [commit] : this.#mode === 'offline' ? commits : []);
    const { files } = this.#revision;
    if (isFolder && files && this.#mode === 'online') this.#chooseMain(repository, files);
  }

  #chooseMain({ root }: Repository, files: string[]): void {
    const folder = this.#source.pathname;
    const depth = folder.slice(root.length).split('/').length - 1;
    const inside = files.filter((file) => (root + encodePath(file)).startsWith(folder));
    const names = inside.map((file) => file.split('/').slice(depth).join('/'));
    this.#snapshot.main = folder + encodePath(chooseMain(names, publicAddress(this.#source), 'download-failed'));
  }

  useExport(): boolean {
    const { pathname: folder } = this.#source;
    const paths = this.#revision.files?.map((file) => this.#repository?.root + encodePath(file));
    const path = EXPORTS.map((name) => folder + name).find((each) => paths?.includes(each));
    if (!path || this.#context.pinned) return false;
    this.#snapshot.main = path;
    return true;
  }

  /** Only a commit keeps the file the same from one range to the next, and only the whole file can match a hash. */
  async usePart(part: FilePart): Promise<void> {
    const [snapshot, { pinned, allocate }] = [this.#snapshot, this.#context];
    if (pinned || !(this.#revision.commit ?? this.#repository?.isCommit)) return;
    const [url, options] = [this.#urlOf(snapshot.main), await this.#context.optionsFor(this.main)];
    const path = snapshot.main.replace(/\.\w+$/, `.part-${part.name}$&`);
    let copy = await snapshot.get(path);
    if (!copy || !(this.#repository?.isCommit || (await hasVersion(url, copy.version, options))))
      copy = await (await import('./part')).downloadPart(part, (own) => downloadIfChanged(url, own), options, allocate);
    if (!copy) return;
    snapshot.main = path;
    this.#copies.set(path, copy);
  }

  #urlOf(path: string): URL {
    const [repository, { commit }] = [this.#repository, this.#revision];
    return withPath(this.#source, repository && commit ? atCommit(repository, path, commit) : path);
  }

  /** Asks whether each file in the index is unchanged, or still missing. */
  async #confirm(): Promise<void> {
    const checks = Object.entries(this.#snapshot.index?.files ?? {}).map(async ([path, file]) => {
      const url = withPath(this.#source, path);
      if (file) return hasVersion(url, file.version, await this.#context.optionsFor(url));
      await this.#fetch(path, true).catch(() => {});
      return this.#copies.get(path) === null;
    });
    if ((await Promise.all(checks)).every(Boolean)) this.#mode = 'current';
  }

  /** Checks every file at once, to decide whether the cached set is usable before any of it is read. */
  async #revalidate(): Promise<void> {
    const { main, index } = this.#snapshot;
    const paths = [...new Set([main, ...Object.keys(index?.files ?? {})])];
    const outcomes = await Promise.allSettled(paths.map((path) => this.#fetch(path, true)));
    const errors = outcomes.map((outcome) => (outcome.status === 'rejected' ? outcome.reason : undefined));
    const unexpected = errors.find((error) => error && !(error instanceof InferloomError));
    if (unexpected) throw unexpected;
    if ([404, 410].includes(httpErrorIn(errors[0])?.status ?? 0)) throw errors[0];

    let [hasChanged, isUnconfirmed] = [false, false];
    for (const path of paths) {
      const copy = this.#copies.get(path);
      // An error for the main file may come from a proxy or a sign-in page, so the others' errors prove nothing.
      if (copy === undefined || (errors[0] && !copy)) isUnconfirmed = true;
      else hasChanged ||= (copy ? await sha256(copy.bytes) : undefined) !== index?.files[path]?.hash;
    }
    if (isUnconfirmed && !hasChanged) this.#mode = 'offline';
    if (errors[0]) for (const [path, copy] of this.#copies) if (!copy) this.#copies.delete(path);
  }

  async read({ pathname: path }: URL): Promise<FileCopy> {
    const inParent = besideExport(path) ?? path;
    return this.#read(path)
      .catch((thrown) => {
        const isMissing = this.#copies.get(path) === null;
        if (!this.#repository || inParent === path || path === this.#snapshot.main || !isMissing) throw thrown;
        return this.#read(inParent);
      })
      .catch((thrown) => {
        this.#isIncomplete ||=
          this.#copies.get(path) !== null || (this.#repository !== undefined && this.#copies.get(inParent) !== null);
        throw thrown;
      });
  }

  async #read(path: string): Promise<FileCopy> {
    const snapshot = this.#snapshot;
    if (this.#mode === 'online') return this.#copies.get(path) ?? this.#fetch(path, false);
    const copy = await snapshot.get(path);
    if (copy) return this.#copies.set(path, copy).get(path) as FileCopy;
    if (snapshot.index?.files[path] === null) this.#copies.set(path, null);
    if (this.#copies.get(path) === null) throw this.#missing(path);
    // If the model has loaded without this file before, the request has a short timeout.
    if (this.#mode === 'current') {
      try {
        return await this.#fetch(path, snapshot.index?.isWhole ?? true);
      } catch (thrown) {
        if (snapshot.index || this.#copies.get(path) === null) throw thrown;
        // A cache with no index is taken as complete until the server can say which other files exist.
        this.#mode = 'offline';
        if (!httpErrorIn(thrown)) throw thrown;
      }
    }
    const reason = `${publicAddress(withPath(this.#source, path))} is not in the cache, and its server did not answer.`;
    throw failure('download-failed', reason, 'Start once with the server in reach.');
  }

  async #fetch(path: string, hasFallback: boolean): Promise<FileCopy> {
    const [snapshot, repository, { commit, files }] = [this.#snapshot, this.#repository, this.#revision];
    if (repository && files?.every((file) => repository.root + encodePath(file) !== path)) this.#copies.set(path, null);
    if (this.#copies.get(path) === null) throw this.#missing(path);

    const pinned = path === snapshot.main ? this.#context.pinned : undefined;
    const url = this.#urlOf(path);
    const options = await this.#context.optionsFor(withPath(this.#source, path));
    const isFixed = Boolean(pinned ?? commit ?? repository?.isCommit);
    let copy = await snapshot.get(path);
    try {
      if (!copy || !(repository?.isCommit || (await hasVersion(url, copy.version, options)))) {
        const knownVersion = copy?.version;
        const allocate = path === snapshot.main ? allocatorFor(path, this.#context.allocate) : undefined;
        const { bytes, version } = await downloadIfChanged(url, {
          ...options,
          isFixed,
          hasFallback,
          knownVersion,
          allocate,
        });
        if (bytes) await verify(bytes, publicAddress(url), pinned);
        copy = bytes ? { bytes, version, isCached: false } : (copy as FileCopy);
      }
    } catch (thrown) {
      // Object stores refuse a missing file with 403, and sites answer with their index page.
      const isMissing =
        httpErrorIn(thrown)?.isTransient === false || (thrown as InferloomError).code === 'invalid-model';
      if (isMissing && path !== snapshot.main) this.#copies.set(path, null);
      throw thrown;
    }
    this.#copies.set(path, copy);
    // It matches its pinned hash, so it can be cached before the model has loaded.
    if (pinned) await snapshot.save(new Map([[path, copy]]), commit, false);
    return copy;
  }

  #missing(path: string): InferloomError {
    const { exports } = this;
    const hint = path === this.#snapshot.main && exports.length > 0 ? ` The repository has ${quoted(exports)}.` : '';
    return missingFile(publicAddress(withPath(this.#source, path)), `Check the model's address.${hint}`);
  }

  async keep(): Promise<void> {
    if (this.#mode === 'offline') return;
    const snapshot = this.#snapshot;
    // Another use of the source may have read more of its files than this one.
    for (const path of this.#mode === 'current' ? Object.keys(snapshot.index?.files ?? {}) : [])
      if (!this.#copies.has(path)) this.#copies.set(path, (await snapshot.get(path)) ?? null);
    await snapshot.save(this.#copies, this.#revision.commit, true);
  }
}

/** Outside the class, so that the closure does not keep the files' bytes alive. */
function keyDeleter(cache: FileCache, keys: Set<string>): () => Promise<void> {
  return async () => void (await Promise.all([...keys].map((key) => cache.delete(key))));
}
