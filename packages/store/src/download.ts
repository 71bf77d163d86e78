import { failure, InferloomError, reasonOf } from '@inferloom/core';
import retry from 'p-retry';
import { afterBriefWait } from './brief-wait';
import { Refusal, type RequestOptions, request, versionOf } from './request';
import { Silence, Transfer, type TransferOptions } from './transfer';

const RETRIES = 4;
/** Fewer for a server that never answers, which is most often a wrong address, a CORS refusal or no network. */
const RECONNECTS = 2;
/** An attempt that gets further than any before it uses up no retry, so there is a bound on those too. */
const MAX_ATTEMPTS = 50;
const FIRST_PAUSE_MS = 250;
const MAX_RETRY_AFTER_MS = 60_000;

export interface DownloadOptions extends TransferOptions {
  /** What to do when the server refuses or cannot be reached. */
  remedy: string | ((refusal?: Refusal) => string);
  retries?: number;
  /** The caller can do without it, so a server that does not begin to send it soon is not asked again. */
  hasFallback?: boolean;
}

/** A URL without its password or query, which may hold a signature. */
export function publicAddress(url: URL): string {
  return url.protocol.startsWith('http') ? url.origin + url.pathname : url.href.slice(0, 200);
}

export async function download(url: URL, options: Omit<DownloadOptions, 'unless'>): Promise<Uint8Array> {
  return (await downloadIfChanged(url, options)).bytes as Uint8Array;
}

/** Retries and resumes. It gives no bytes if the file has the version `unless`. */
export async function downloadIfChanged(
  url: URL,
  options: DownloadOptions,
): Promise<{ bytes?: Uint8Array; version?: string }> {
  const { signal, hasFallback, retries = url.protocol.startsWith('http') ? RETRIES : 0 } = options;
  const transfer = new Transfer(url, publicAddress(url), options);
  let [furthest, hasAdvanced, mayResume] = [0, false, true];
  const isOptional = (): boolean => Boolean(hasFallback) && !transfer.hasBegun;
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
        minTimeout: FIRST_PAUSE_MS,
        onFailedAttempt({ retriesLeft }) {
          hasAdvanced = transfer.loaded > furthest;
          furthest = Math.max(furthest, transfer.loaded);
          // Some servers fail every request for a range, so the last attempt asks for the whole file.
          mayResume = hasAdvanced || retriesLeft > 1;
        },
        shouldConsumeRetry: () => !hasAdvanced,
        async shouldRetry({ error, attemptNumber }) {
          if (error instanceof InferloomError || isOptional() || attemptNumber >= MAX_ATTEMPTS) return false;
          if (error instanceof Silence) return hasAdvanced;
          if (!(error instanceof Refusal)) return transfer.hasBegun || attemptNumber <= RECONNECTS;
          if (!error.isTransient || error.waitMs > MAX_RETRY_AFTER_MS) return false;
          await pause(error.waitMs, signal);
          return true;
        },
      },
    );
    return { bytes, version: transfer.version };
  } catch (thrown) {
    signal?.throwIfAborted();
    throw thrown instanceof InferloomError ? thrown : explain(thrown, publicAddress(url), transfer, options);
  }
}

/** The headers of a file, or nothing if they do not come soon. */
export async function head(url: URL, { signal, ...options }: RequestOptions): Promise<Response | undefined> {
  const stop = new AbortController();
  const timer = afterBriefWait(() => stop.abort());
  return request(url, { ...options, method: 'HEAD', signal: AbortSignal.any([stop.signal, signal ?? stop.signal]) })
    .catch(() => void signal?.throwIfAborted())
    .finally(() => clearInterval(timer));
}

/** By HEAD, since a conditional request would need a CORS preflight, which most hosts of files refuse. */
export async function hasVersion(url: URL, version: string | undefined, options: TransferOptions): Promise<boolean> {
  const answer = version ? await head(url, { token: options.token, signal: options.signal }) : undefined;
  return answer?.ok === true && versionOf(answer) === version;
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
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

function explain(thrown: unknown, address: string, transfer: Transfer, options: DownloadOptions): InferloomError {
  const refusal = thrown instanceof Refusal ? thrown : undefined;
  const remedy = typeof options.remedy === 'string' ? options.remedy : options.remedy(refusal);
  if (refusal) {
    const when = refusal.waitMs ? `in ${Math.ceil(refusal.waitMs / 1000)} s` : 'later';
    const advice = refusal.isTransient ? `Try again ${when}. ${remedy}` : remedy;
    return failure('download-failed', `${address} answered ${refusal.message}.`, advice, refusal);
  }
  let root = thrown as Error;
  while (root.cause instanceof Error) root = root.cause;
  const cause = reasonOf(root);
  const { hasBegun, loaded, total } = transfer;
  if (!hasBegun) return failure('download-failed', `${address} could not be reached: ${cause}`, remedy, thrown);
  const reason = `The download of ${address} was cut off after ${loaded}${total ? ` of ${total}` : ''} bytes: ${cause}`;
  return failure('download-failed', reason, `Try again. ${remedy}`, thrown);
}
