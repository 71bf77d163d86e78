import { failure, validate } from '@inferloom/core';
import * as z from 'zod/mini';
import { type DownloadOptions, download, head } from './download';
import { type HttpError, httpErrorIn } from './request';

const COMMIT = /^[\da-f]{40}$/;

const infoSchema = z.object({
  sha: z.string().check(z.regex(COMMIT)),
  siblings: z.optional(z.array(z.object({ rfilename: z.string() }))),
});

/** A repository at a revision. */
export interface Repository {
  endpoint: string;
  name: string;
  /** As it is written in a URL. */
  revision: string;
  isCommit: boolean;
  /** The URL path that all its files' paths start with. */
  root: string;
}

/** What the hub's API reports about a revision. It is empty for a host that only serves files. */
export interface Revision {
  commit?: string;
  files?: string[];
}

/** The repository that a URL points into, whether it came from an `hf:` name or was written out. */
export function repositoryOf(url: URL, hub: string): Repository | undefined {
  const endpoint = URL.canParse(hub) && new URL(hub).href.replace(/\/?$/, '/');
  if (!endpoint || !url.href.startsWith(endpoint)) return undefined;
  const [path, name, revision] = /^([^/]+\/[^/]+)\/resolve\/([^/]+)\//.exec(url.href.slice(endpoint.length)) ?? [];
  if (!name || !revision) return undefined;
  return { endpoint, name, revision, isCommit: COMMIT.test(revision), root: new URL(endpoint + path).pathname };
}

/** The path of one of its files at a commit. */
export function atCommit({ root }: Repository, path: string, commit: string): string {
  return root.replace(/[^/]+\/$/, `${commit}/`) + path.slice(root.length);
}

/** Resolves each branch once, so that all the models of a pipeline that name it get the same commit. */
export class Revisions {
  readonly #requests = new Map<string, Promise<Revision>>();
  readonly #inUse = new Map<string, string[]>();

  /** `file` is one of the repository's, and `cached` are the commits that the caller has a copy of. */
  async resolve(repository: Repository, file: URL, cached: string[], options: DownloadOptions): Promise<Revision> {
    const { root } = repository;
    // After an offline start, a model that loads later uses the same commit as the earlier ones.
    const inUse = this.#inUse.get(root) ?? [];
    const commit = inUse.findLast((each) => cached.includes(each)) ?? inUse.at(-1);
    const known = this.#requests.get(root) ?? (commit ? { commit } : undefined);
    if (known) {
      // The shared request may have had a short timeout. A caller with no cached copy tries again with the full one.
      return Promise.resolve(known).catch((thrown) =>
        options.hasFallback ? Promise.reject(thrown) : this.resolve(repository, file, cached, options),
      );
    }
    const pending = fetchRevision(repository, file, options).catch((thrown) => {
      this.#requests.delete(root);
      throw thrown;
    });
    this.#requests.set(root, pending);
    return pending;
  }

  /** Records that the files in use match each of these commits. It throws if no commit matches all that are in use. */
  use({ root, name }: Repository, commits: string[]): void {
    if (commits.length === 0) return;
    const shared = this.#inUse.get(root)?.filter((commit) => commits.includes(commit)) ?? commits;
    if (shared.length === 0) {
      const reason = `The hub did not answer, and the cached files of ${name} are from different commits.`;
      throw failure('download-failed', reason, 'Start once with the hub in reach.');
    }
    this.#inUse.set(root, shared);
  }
}

/** Asks the API first. A file's headers have the commit too, but on a redirect, which a page cannot read. */
async function fetchRevision(
  { endpoint, name, revision }: Repository,
  file: URL,
  options: DownloadOptions,
): Promise<Revision> {
  let outage: unknown;
  try {
    const bytes = await download(new URL(`${endpoint}api/models/${name}/revision/${revision}`), options);
    const { value } = validate(infoSchema, await new Response(bytes as BodyInit).json().catch(() => undefined));
    if (value) return { commit: value.sha, files: value.siblings?.map(({ rfilename }) => rfilename) };
  } catch (thrown) {
    if (!httpErrorIn(thrown)) throw thrown;
    if (httpErrorIn(thrown)?.isTransient) outage = thrown;
  }
  // The API has a lower rate limit than files have, and some hub mirrors have no API.
  const { token, signal } = options;
  const commit = (await head(file, { token, signal, redirect: 'manual' }))?.headers.get('x-repo-commit') ?? '';
  if (COMMIT.test(commit)) return { commit };
  if (outage) throw outage;
  return {};
}

export function hubRemedy(model: string, repository: Repository | undefined, httpError: HttpError | undefined): string {
  const otherwise =
    `get the file another way and name it with --model ${model}=FILE (in code, the "models" option), ` +
    'or run "inferloom pull" where the hub answers and name that folder with --mirror FOLDER (the "mirror" option).';
  const page = repository ? repository.endpoint + repository.name : 'the hub';
  if (httpError?.hubCode === 'GatedRepo') {
    return `The repository is gated: ask for access at ${page}, and set HF_TOKEN to a token of that account. A page cannot send a token: serve it a mirror that "inferloom pull" has made.`;
  }
  if (httpError?.hubCode === 'RevisionNotFound') return `Check the revision against those at ${page}.`;
  if (httpError?.status === 404) return `Check that ${page} has the file. Else ${otherwise}`;
  if ([401, 403].includes(httpError?.status ?? 0)) {
    return `Check the repository's name. If it is private or gated, set HF_TOKEN to a token that may read it. Else ${otherwise}`;
  }
  return `Either ${otherwise}`;
}
