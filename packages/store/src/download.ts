import { failure, InferloomError, reasonOf } from '@inferloom/core';
import retry from 'p-retry';
import { HttpError, type RequestOptions, request, versionOf } from './request';
import { setShortTimeout } from './short-timeout';
import { StallError, Transfer, type TransferOptions } from './transfer';

const RETRIES = 4;
/** Fewer when there is no response at all, which usually means a wrong address, a CORS block or no network. */
const RECONNECTS = 2;
/** An attempt that gets further than all before it does not count as a retry. This limits those too. */
const MAX_ATTEMPTS = 50;
const FIRST_BACKOFF_MS = 250;
const MAX_RETRY_AFTER_MS = 60_000;

export interface DownloadOptions extends TransferOptions {
  /** The advice in the error, when the server gives an error status or cannot be reached. */
  remedy: string | ((httpError?: HttpError) => string);
  retries?: number;
  /** The caller has a fallback, so the first attempt has a short timeout, and there is no retry until data comes. */
  hasFallback?: boolean;
}

/** A URL without its password or query, which may hold a signature. */
export function publicAddress(url: URL): string {
  return url.protocol.startsWith('http') ? url.origin + url.pathname : url.href.slice(0, 200);
}

export async function download(url: URL, options: Omit<DownloadOptions, 'knownVersion'>): Promise<Uint8Array> {
  return (await downloadIfChanged(url, options)).bytes as Uint8Array;
}

/** Downloads with retries, and resumes. It gives no bytes if the file still has `knownVersion`. */
export async function downloadIfChanged(
  url: URL,
  options: DownloadOptions,
): Promise<{ bytes?: Uint8Array; version?: string }> {
  const { signal, hasFallback, retries = url.protocol.startsWith('http') ? RETRIES : 0 } = options;
  const transfer = new Transfer(url, publicAddress(url), options);
  let [furthest, hasAdvanced, mayResume] = [0, false, true];
  const isOptional = (): boolean => Boolean(hasFallback) && !transfer.hasStarted;
  try {
    const bytes = await retry(
      () =>
        transfer.attempt(mayResume, isOptional()).catch((thrown) => {
          // `fetch` fails with a TypeError, which p-retry takes for a bug unless it knows the wording.
          throw thrown instanceof TypeError ? new Error(thrown.message, { cause: thrown.cause }) : thrown;
        }),
      {
        retries,
        signal,
        minTimeout: FIRST_BACKOFF_MS,
        onFailedAttempt({ retriesLeft }) {
          hasAdvanced = transfer.loaded > furthest;
          furthest = Math.max(furthest, transfer.loaded);
          // Some servers fail every request for a range, so the last attempt asks for the whole file.
          mayResume = hasAdvanced || retriesLeft > 1;
        },
        shouldConsumeRetry: () => !hasAdvanced,
        async shouldRetry({ error, attemptNumber }) {
          if (error instanceof InferloomError || isOptional() || attemptNumber >= MAX_ATTEMPTS) return false;
          if (error instanceof StallError) return hasAdvanced;
          if (!(error instanceof HttpError)) return transfer.hasStarted || attemptNumber <= RECONNECTS;
          if (!error.isTransient || error.waitMs > MAX_RETRY_AFTER_MS) return false;
          await sleep(error.waitMs, signal);
          return true;
        },
      },
    );
    return { bytes, version: transfer.version };
  } catch (thrown) {
    signal?.throwIfAborted();
    throw thrown instanceof InferloomError ? thrown : toDownloadError(thrown, publicAddress(url), transfer, options);
  }
}

/** A HEAD request with a short timeout. It gives nothing if that fails. */
export async function head(url: URL, { signal, ...options }: RequestOptions): Promise<Response | undefined> {
  const stop = new AbortController();
  const timer = setShortTimeout(() => stop.abort());
  return request(url, { ...options, method: 'HEAD', signal: AbortSignal.any([stop.signal, signal ?? stop.signal]) })
    .catch(() => void signal?.throwIfAborted())
    .finally(() => clearInterval(timer));
}

/** Uses HEAD, since a conditional request would need a CORS preflight, which most hosts of files refuse. */
export async function hasVersion(url: URL, version: string | undefined, options: TransferOptions): Promise<boolean> {
  const response = version ? await head(url, { token: options.token, signal: options.signal }) : undefined;
  return response?.ok === true && versionOf(response) === version;
}

function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

function toDownloadError(
  thrown: unknown,
  address: string,
  transfer: Transfer,
  options: DownloadOptions,
): InferloomError {
  const httpError = thrown instanceof HttpError ? thrown : undefined;
  const remedy = typeof options.remedy === 'string' ? options.remedy : options.remedy(httpError);
  if (httpError) {
    const when = httpError.waitMs ? `in ${Math.ceil(httpError.waitMs / 1000)} s` : 'later';
    const advice = httpError.isTransient ? `Try again ${when}. ${remedy}` : remedy;
    return failure('download-failed', `${address} answered ${httpError.message}.`, advice, httpError);
  }
  let root = thrown as Error;
  while (root.cause instanceof Error) root = root.cause;
  const cause = reasonOf(root);
  const { hasStarted, loaded, total } = transfer;
  if (!hasStarted) return failure('download-failed', `${address} could not be reached: ${cause}`, remedy, thrown);
  const reason = `The download of ${address} was cut off after ${loaded}${total ? ` of ${total}` : ''} bytes: ${cause}`;
  return failure('download-failed', reason, `Try again. ${remedy}`, thrown);
}
