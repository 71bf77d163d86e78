import { failure } from '@inferloom/core';
import type { StoreHost } from './host';
import { chooseMain, MAIN_FILES, onnxAmong } from './main-file';

const HUB_NAME = /^hf:([\w.-]+\/[\w.-]+)(?:@([^/]+))?(?:\/(.*))?$/;

export const isHubName = (source: string): boolean => /^hf:/i.test(source);
/** `OWNER/REPO`, as Python's libraries take it. A file's extension makes it a path. */
export const lacksHubPrefix = (source: string): boolean => /^[\w-]+\/(?!.*\.[a-z][a-z\d]*$)[\w.-]+$/i.test(source);
export const isRemote = (source: string): boolean => /^(hf|https?):/i.test(source);

export const encodePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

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

/** The URL of the main file that a source names, or of a folder on the web. */
export async function locateSource(source: string, base: string, host: StoreHost): Promise<URL> {
  const url = isHubName(source) ? hubUrl(source, host.hub.endpoint) : resolveAddress(source, base, host);
  if (url.protocol !== 'file:') return url;
  const names = await host.listFolder?.(url);
  const exports =
    names?.includes('onnx') && onnxAmong(names).length === 0 && (await host.listFolder?.(inFolder(url, 'onnx')));
  if (exports) names?.push(...exports.map((name) => `onnx/${name}`));
  if (names) return inFolder(url, chooseMain(names, `The folder ${host.show(url)}`, 'file-error'));
  return url.pathname.endsWith('/') ? besideUrl(url, MAIN_FILES[0]) : url;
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
