import { failure, InferloomError, reasonOf } from '@inferloom/core';

/** Protobuf, and so an ONNX file, ends here; so does an ArrayBuffer in Chrome. */
const MAX_FILE_BYTES = 2 ** 31 - 1;
const STALL_MS = 60_000;
const PROGRESS_EVERY_MS = 50;

export interface DownloadOptions {
  /** What to do when the server refuses or cannot be reached. */
  remedy: string;
  token?: string;
  signal?: AbortSignal;
  /** Past this many bytes, it gives what has come. The caller can then refuse the file without getting it all. */
  enough?: number;
  onProgress?(loaded: number, total: number | undefined): void;
}

/** A URL without its password or query, which may hold a signature. */
export function publicAddress(url: URL): string {
  return url.protocol.startsWith('http') ? url.origin + url.pathname : url.href.slice(0, 200);
}

export async function download(url: URL, options: DownloadOptions): Promise<Uint8Array> {
  const { remedy, token, signal, enough = Infinity, onProgress } = options;
  const address = publicAddress(url);
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expectData = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => stop.abort(new Error(`Nothing came for ${STALL_MS / 1000} s`)), STALL_MS);
  };
  signal?.throwIfAborted();
  signal?.addEventListener('abort', abort);

  const chunks: Uint8Array[] = [];
  let [loaded, reportedAt] = [0, -Infinity];
  let total: number | undefined;
  let response: Response | undefined;
  try {
    expectData();
    // Our own cache keeps only what has been checked, and the HTTP cache would keep a bad file too.
    response = await fetch(withoutLogin(url), {
      signal: stop.signal,
      cache: 'no-store',
      headers: credentials(url, token),
    });
    if (!response.ok)
      throw failure(
        'download-failed',
        `${address} answered ${`${response.status} ${response.statusText}`.trim()}.`,
        remedy,
      );
    total = response.headers.has('content-encoding')
      ? undefined
      : Number(response.headers.get('content-length')) || undefined;
    const reader = response.body?.getReader();
    for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
      expectData();
      chunks.push(read.value);
      loaded += read.value.length;
      if (loaded > enough) {
        stop.abort();
        break;
      }
      if (Math.max(loaded, total ?? 0) > MAX_FILE_BYTES) {
        throw failure(
          'download-failed',
          `${address} is over the limit of 2 GB.`,
          'Use a smaller model, or one with external data.',
        );
      }
      if (performance.now() - reportedAt < PROGRESS_EVERY_MS || loaded === total) continue;
      reportedAt = performance.now();
      // Across origins the encoding is hidden, so the length may be that of the compressed body.
      onProgress?.(loaded, total && loaded < total ? total : undefined);
    }
    // To Chromium, a connection that closes among the headers is a whole answer with no body.
    if (loaded === 0 && url.protocol.startsWith('http') && response.headers.get('content-length') !== '0')
      throw new Error('The answer has no body');
    return join(chunks, loaded);
  } catch (thrown) {
    stop.abort();
    signal?.throwIfAborted();
    if (thrown instanceof InferloomError) throw thrown;
    const cause = reasonOf((thrown as Error).cause ?? thrown);
    if (!response) throw failure('download-failed', `${address} could not be reached: ${cause}`, remedy, thrown);
    const reason = `The download of ${address} was cut off after ${loaded}${total ? ` of ${total}` : ''} bytes: ${cause}`;
    throw failure('download-failed', reason, `Try again. ${remedy}`, thrown);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** `fetch` refuses a URL with a password, and quotes it in the error. */
function withoutLogin(url: URL): URL {
  return Object.assign(new URL(url), { username: '', password: '' });
}

function credentials({ username, password }: URL, token: string | undefined): Record<string, string> {
  if (!username && !password) return token ? { authorization: `Bearer ${token}` } : {};
  const login = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return { authorization: `Basic ${btoa(login)}` };
}

function join(chunks: Uint8Array[], length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Refuses what servers and Git send in a file's place while reporting success. */
export function refuseStandIns(bytes: Uint8Array, address: string): void {
  const start = new TextDecoder().decode(bytes.subarray(0, 256));
  if (/^\s*<(!doctype html|html|head|body|!--|script|meta|h1|div|title)/i.test(start)) {
    const remedy =
      'Check the address: servers often answer an unknown path with their index page, and a hub\'s "/blob/" page is not the file.';
    throw failure('invalid-model', `${address} gave an HTML page, not the file.`, remedy);
  }
  if (start.startsWith('version https://git-lfs')) {
    throw failure(
      'invalid-model',
      `${address} is a Git LFS pointer, not the file.`,
      'Run "git lfs pull", or use the "/resolve/" address.',
    );
  }
  if (bytes.length === 0) throw failure('invalid-model', `${address} is empty.`, 'Get the file again.');
}
