import { failure, InferloomError, quoted } from '@inferloom/core';
import { check } from './check';
import { downloadIfChanged, hasVersion, publicAddress } from './download';
import { sha256 } from './hash';
import type { FileCache } from './host';
import { atCommit, type Repository, type Revision, type Revisions, repositoryOf } from './hub';
import { chooseMain, MAIN_FILES, onnxAmong } from './main-file';
import { type Access, notThere, type Origin } from './origin';
import { refusalIn } from './request';
import { type Copy, Snapshot, withPath } from './snapshot';
import { besideUrl, encodePath } from './source';

/** `source` is the URL of a file or of a folder. */
export async function remoteOrigin(source: URL, access: Access, revisions: Revisions): Promise<Origin> {
  const remote = new Remote(source, access);
  await remote.open(revisions);
  return remote;
}

/** A model on the web. Its files come all from the cache, or are all checked with the server: never some of each. */
class Remote implements Origin {
  readonly forget: () => Promise<void>;
  /** The cache is known to be right, or the server cannot say, or the server is asked for each file. */
  #mode: 'current' | 'offline' | 'online' = 'online';
  #revision: Revision = {};
  readonly #source: URL;
  readonly #access: Access;
  readonly #repository: Repository | undefined;
  readonly #snapshot: Snapshot;
  /** By path, with `null` for one that is not there. */
  readonly #copies = new Map<string, Copy | null>();

  constructor(source: URL, access: Access) {
    this.#source = source;
    this.#access = access;
    this.#repository = repositoryOf(source, access.host.hub.endpoint);
    const main = source.pathname.endsWith('/') ? besideUrl(source, MAIN_FILES[0]) : source;
    this.#snapshot = new Snapshot(access.cache, source, main.pathname, access.pinned);
    this.forget = forgetter(access.cache, this.#snapshot.unpinnedKeys);
  }

  get main(): URL {
    return withPath(this.#source, this.#snapshot.main);
  }

  get isNew(): boolean {
    return this.#mode === 'online';
  }

  get exports(): string[] {
    const { name, revision } = this.#repository ?? {};
    const at = revision === 'main' ? '' : `@${revision}`;
    return onnxAmong(this.#revision.files ?? []).map((file) => `hf:${name}${at}/${file}`);
  }

  async open(revisions: Revisions): Promise<void> {
    const [snapshot, repository] = [this.#snapshot, this.#repository];
    await snapshot.load();
    const { isIntact, index } = snapshot;
    const commits = index?.commits ?? [];
    if (isIntact && (this.#access.pinned || repository?.isCommit || this.#access.trustCache)) {
      [this.#mode, this.#revision] = ['current', { commit: commits.at(-1) }];
      return;
    }
    const isFolder = this.#source.pathname.endsWith('/');
    if (repository && (isFolder || !repository.isCommit)) {
      const options = { ...(await this.#access.optionsFor(this.main)), onProgress: undefined, hasFallback: isIntact };
      this.#revision = await revisions.resolve(repository, this.main, commits, options).catch((thrown) => {
        if (!(thrown instanceof InferloomError && (isIntact || repository.isCommit))) throw thrown;
        if (isIntact) this.#mode = 'offline';
        return {};
      });
    }
    const { commit } = this.#revision;
    if (isIntact && commit && commits.includes(commit)) this.#mode = 'current';
    else if (isIntact && !commit && this.#mode === 'online') await this.#revalidate();
    if (!repository) return;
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

  /** Asks for every file at once, so that it is known whether the cached ones may serve before any is read. */
  async #revalidate(): Promise<void> {
    const { main, index } = this.#snapshot;
    const paths = [...new Set([main, ...Object.keys(index?.files ?? {})])];
    const outcomes = await Promise.allSettled(paths.map((path) => this.#fetch(path, true)));
    const errors = outcomes.map((outcome) => (outcome.status === 'rejected' ? outcome.reason : undefined));
    const foreign = errors.find((error) => error && !(error instanceof InferloomError));
    if (foreign) throw foreign;
    if ([404, 410].includes(refusalIn(errors[0])?.status ?? 0)) throw errors[0];

    let [hasChanged, hasDoubt] = [false, false];
    for (const path of paths) {
      const copy = this.#copies.get(path);
      // A refusal of the main file may be a proxy's or a sign-in page's, and then so are those of the others.
      if (copy === undefined || (errors[0] && !copy)) hasDoubt = true;
      else hasChanged ||= (copy ? await sha256(copy.bytes) : undefined) !== index?.files[path]?.hash;
    }
    if (hasDoubt && !hasChanged) this.#mode = 'offline';
    if (errors[0]) for (const [path, copy] of this.#copies) if (!copy) this.#copies.delete(path);
  }

  /** The hub's repositories keep their exports in onnx/, and the configs that describe those above it. */
  async read({ pathname: path }: URL): Promise<Copy> {
    const above = path.replace(/\/onnx(\/(preprocessor_)?config\.json)$/, '$1');
    return this.#read(path).catch((thrown) => {
      const isMissing = this.#copies.get(path) === null;
      if (!this.#repository || above === path || path === this.#snapshot.main || !isMissing) throw thrown;
      return this.#read(above);
    });
  }

  async #read(path: string): Promise<Copy> {
    const snapshot = this.#snapshot;
    if (this.#mode === 'online') return this.#copies.get(path) ?? this.#fetch(path, false);
    const copy = await snapshot.get(path);
    if (copy) return this.#copies.set(path, copy).get(path) as Copy;
    if (snapshot.index?.files[path] === null) this.#copies.set(path, null);
    if (this.#copies.get(path) === null) throw this.#missing(path);
    // A model that has loaded without this file does not wait long for it.
    if (this.#mode === 'current') {
      try {
        return await this.#fetch(path, snapshot.index?.isWhole ?? true);
      } catch (thrown) {
        if (snapshot.index || this.#copies.get(path) === null) throw thrown;
        // A cache with no index held all that its model needed. It stays so until the server tells what else there is.
        this.#mode = 'offline';
        if (!refusalIn(thrown)) throw thrown;
      }
    }
    const reason = `${publicAddress(withPath(this.#source, path))} is not in the cache, and its server did not answer.`;
    throw failure('download-failed', reason, 'Start once with the server in reach.');
  }

  async #fetch(path: string, hasFallback: boolean): Promise<Copy> {
    const [snapshot, repository, { commit, files }] = [this.#snapshot, this.#repository, this.#revision];
    if (repository && files?.every((file) => repository.root + encodePath(file) !== path)) this.#copies.set(path, null);
    if (this.#copies.get(path) === null) throw this.#missing(path);

    const pinned = path === snapshot.main ? this.#access.pinned : undefined;
    const url = withPath(this.#source, repository && commit ? atCommit(repository, path, commit) : path);
    const options = await this.#access.optionsFor(withPath(this.#source, path));
    const isFixed = Boolean(pinned ?? commit ?? repository?.isCommit);
    let copy = await snapshot.get(path);
    try {
      if (!copy || !(repository?.isCommit || (await hasVersion(url, copy.version, options)))) {
        const unless = copy?.version;
        const { bytes, version } = await downloadIfChanged(url, { ...options, isFixed, hasFallback, unless });
        if (bytes) await check(bytes, publicAddress(url), pinned);
        copy = bytes ? { bytes, version, isCached: false } : (copy as Copy);
      }
    } catch (thrown) {
      // Object stores refuse a missing file with 403, and sites answer with their index page.
      const isMissing = refusalIn(thrown)?.isTransient === false || (thrown as InferloomError).code === 'invalid-model';
      if (isMissing && path !== snapshot.main) this.#copies.set(path, null);
      throw thrown;
    }
    this.#copies.set(path, copy);
    // Its hash vouches for it, so it need not wait for the model to load.
    if (pinned) await snapshot.save(new Map([[path, copy]]), commit, false);
    return copy;
  }

  #missing(path: string): InferloomError {
    const { exports } = this;
    const hint = path === this.#snapshot.main && exports.length > 0 ? ` The repository has ${quoted(exports)}.` : '';
    return notThere(publicAddress(withPath(this.#source, path)), `Check the model's address.${hint}`);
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

/** Apart from the class, so that it holds no bytes. */
function forgetter(cache: FileCache, keys: Set<string>): () => Promise<void> {
  return async () => void (await Promise.all([...keys].map((key) => cache.delete(key))));
}
