import { failure, InferloomError, reasonOf, type SerialisedError } from '@inferloom/core/errors';
import { untilAborted } from '../until-aborted';
import type { Address } from './address';

/** The server is not there, or cannot take the work now. Nothing is wrong with the request. */
export const isOutage = (thrown: unknown): thrown is InferloomError =>
  thrown instanceof InferloomError && thrown.code === 'server-unavailable';

const OUTAGES = ['server-unavailable', 'overloaded', 'deadline-exceeded', 'worker-failed', 'device-lost', 'disposed'];

/** An outage for which the server has said how long to wait. */
export type Outage = InferloomError & { retryAfterMs?: number };

const unavailable = ({ url }: Address, reason: string, remedy: string, cause?: unknown): InferloomError =>
  failure('server-unavailable', `The server at ${url} ${reason}`, remedy, cause);

export const timedOut = (server: Address): InferloomError =>
  unavailable(server, `did not answer in ${server.timeoutMs} ms.`, 'Check it, or raise "timeoutMs".');

export function unreachable(server: Address, thrown: unknown): InferloomError {
  if (thrown instanceof InferloomError) return thrown;
  const remedy = "Check that it runs and, for a page, that its --cors names the page's origin.";
  return unavailable(server, `could not be reached: ${reasonOf((thrown as Error).cause ?? thrown)}`, remedy, thrown);
}

/** The error for an answer that is not the one that was asked for. */
export function refusal(server: Address, { status, headers }: Response, bytes: Uint8Array): InferloomError {
  if (status === 204) return failure('no-content', 'A step on the server had nothing to give.', 'Try another input.');
  const error: SerialisedError | undefined =
    headers.get('content-type')?.includes('json') && JSON.parse(new TextDecoder().decode(bytes)).error;
  if (error?.code && !OUTAGES.includes(error.code)) return InferloomError.fromJSON(error);
  const outage: Outage = error?.code
    ? unavailable(server, `answered: ${error.reason}`, error.remedy)
    : unavailable(server, `answered ${status}, and not as inferloom does.`, 'Check "server.url", and any proxy.');
  const seconds = Number(headers.get('retry-after'));
  if (seconds > 0) outage.retryAfterMs = seconds * 1000;
  return outage;
}

export interface Call extends Pick<RequestInit, 'method' | 'body'> {
  /** The media type of the body, and of the answer. */
  type: string;
  signal?: AbortSignal;
  /** Leaves the timeout to the server, for an upload of any length. */
  isUntimed?: boolean;
}

/** An offloaded step's requests are bytes or JSON. */
const sizeOf = (body: Call['body']): number =>
  ArrayBuffer.isView(body) ? body.byteLength : new Blob([body as string]).size;

/** Sends a request, and lets `read` take its answer within the timeout. Aborting closes it, which stops the work there. */
export async function callServer<T>(
  server: Address,
  path: string,
  { type, signal, isUntimed, ...init }: Call,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { url, timeoutMs } = server;
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener('abort', abort);
  const timer = isUntimed ? undefined : setTimeout(() => stop.abort(timedOut(server)), timeoutMs);
  try {
    const token = await untilAborted(server.token(), stop.signal);
    const headers = {
      'content-type': type,
      'x-timeout-ms': String(timeoutMs),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    server.onSend?.(sizeOf(init.body));
    // To follow a redirect, fetch would keep a copy of the whole stream.
    const streaming = init.body instanceof ReadableStream && { duplex: 'half', redirect: 'error' as const };
    return await read(await fetch(new URL(path, url), { ...init, ...streaming, headers, signal: stop.signal }));
  } catch (thrown) {
    stop.signal.throwIfAborted();
    throw unreachable(server, thrown);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** The body of the server's answer. */
export const fetchBytes = (server: Address, path: string, call: Call): Promise<Uint8Array> =>
  callServer(server, path, call, async (response) => {
    const bytes = new Uint8Array(await response.arrayBuffer());
    // To Chromium, a connection that closes among the headers is a whole answer with no body.
    if (response.ok && response.headers.get('content-type')?.startsWith(call.type) && bytes.length > 0) return bytes;
    throw refusal(server, response, bytes);
  });

export const post = (
  server: Address,
  path: string,
  type: string,
  body: BodyInit,
  signal?: AbortSignal,
): Promise<Uint8Array> => fetchBytes(server, path, { method: 'POST', type, body, signal });
