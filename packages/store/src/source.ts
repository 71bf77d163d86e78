import { failure } from '@inferloom/core';
import type { StoreHost } from './host';

export const SAVED_MODEL = 'saved_model.pb';
/** A folder stands for the first of these that it holds; a remote one cannot be listed, and stands for the first. */
const MAIN_FILES = ['model.safetensors', 'model.onnx', 'model.json', SAVED_MODEL] as const;
const HUB_NAME = /^hf:([\w.-]+\/[\w.-]+)(?:@([^/]+))?(?:\/(.*))?$/;

export const isHubName = (source: string): boolean => /^hf:/i.test(source);
export const isRemote = (source: string): boolean => /^(hf|https?):/i.test(source);

const encodePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

/** Object stores escape the slashes in a name, so it is split after it is decoded. */
export function fileNameOf(url: URL): string {
  const path = url.pathname.replace(
    /(%[\da-f]{2})+/gi,
    (escaped) => new URLSearchParams(`n=${escaped}`).get('n') ?? escaped,
  );
  const name = path.split(/[\\/]/).at(-1) ?? '';
  return /^\.*$/.test(name) ? 'model' : name;
}

/** The URL of a path or a URL that the user wrote. */
export function resolveAddress(reference: string, base: string, host: StoreHost): URL {
  try {
    return host.resolve(reference, base);
  } catch (thrown) {
    throw failure('invalid-options', `"${reference}" is neither a path nor a valid URL.`, 'Correct it.', thrown);
  }
}

/** The URL of the main file that a source names. */
export async function locateSource(source: string, base: string, host: StoreHost): Promise<URL> {
  const url = isHubName(source) ? hubUrl(source, host.hub.endpoint) : resolveAddress(source, base, host);
  const names = url.protocol === 'file:' ? await host.listFolder?.(url) : undefined;
  if (!names) return url.pathname.endsWith('/') ? besideUrl(url, MAIN_FILES[0]) : url;
  const main = MAIN_FILES.find((name) => names.includes(name));
  if (main) return inFolder(url, main);
  throw failure(
    'file-error',
    `The folder ${host.show(url)} has none of ${MAIN_FILES.join(', ')}.`,
    "Name the model's file.",
  );
}

function hubUrl(source: string, endpoint: string): URL {
  const [, repository, revision = 'main', file = ''] =
    HUB_NAME.exec(`hf:${source.slice(3).replace(/^\/\//, '')}`) ?? [];
  if (!repository)
    throw failure(
      'invalid-config',
      `"${source}" is not a hub name.`,
      'Write hf:OWNER/REPO, or hf:OWNER/REPO@REVISION/FILE.',
    );
  if (!/^https?:/i.test(endpoint) || !URL.canParse(endpoint)) {
    throw failure(
      'invalid-options',
      `The hub's address "${endpoint}" is not a URL.`,
      'Start HF_ENDPOINT with https://.',
    );
  }
  // A revision such as refs/pr/1 can only be written with its slashes escaped.
  const commit = encodeURIComponent(revision.replace(/%2f/gi, '/'));
  return new URL(`${endpoint.replace(/\/$/, '')}/${repository}/resolve/${commit}/${encodePath(file)}`);
}

export function inFolder(folder: URL, name: string): URL {
  const withSlash = new URL(folder);
  withSlash.pathname = withSlash.pathname.replace(/\/?$/, '/');
  return besideUrl(withSlash, name);
}

/** The name comes from a model's own file, so it may not lead out of that file's folder. */
export function besideUrl(main: URL, name: string): URL {
  if (/^\/|\\/.test(name) || name.split('/').includes('..')) {
    throw failure(
      'invalid-model',
      `The model refers to "${name}", outside its own folder.`,
      'Keep its files together.',
    );
  }
  if (['blob:', 'data:'].includes(main.protocol)) {
    throw failure(
      'invalid-model',
      `The model needs "${name}", and a ${main.protocol} URL has no folder.`,
      'Pass its bytes, with "files".',
    );
  }
  const url = new URL(encodePath(name), main);
  url.search = main.search;
  return url;
}
