import { failure, InferloomError, reasonOf, type SerialisedError } from '@inferloom/core/errors';
import { untilAborted } from '../until-aborted';
import type { Address } from './address';

/** The server is not there, or cannot take the work now. Nothing is wrong with the request. */
export const isOutage = (thrown: unknown): thrown is InferloomError =>
  thrown instanceof InferloomError && thrown.code === 'server-unavailable';

const OUTAGES = ['server-unavailable', 'overloaded', 'deadline-exceeded', 'worker-failed', 'device-lost', 'disposed'];

/** Posts to the server and gives the body of its answer. Aborting closes the request, which stops the work there. */
export async function post(
  server: Address,
  path: string,
  type: string,
  body: string | Uint8Array<ArrayBuffer>,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const { url, timeoutMs } = server;
  const unavailable = (reason: string, remedy: string, cause?: unknown): InferloomError =>
    failure('server-unavailable', `The server at ${url} ${reason}`, remedy, cause);
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  const late = (): void =>
    stop.abort(unavailable(`did not answer in ${timeoutMs} ms.`, 'Check it, or raise "timeoutMs".'));
  signal?.throwIfAborted();
  signal?.addEventListener('abort', abort);
  const timer = setTimeout(late, timeoutMs);
  try {
    const token = await untilAborted(server.token(), stop.signal);
    const headers = {
      'content-type': type,
      'x-timeout-ms': String(timeoutMs),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    server.onSend?.((typeof body === 'string' ? new TextEncoder().encode(body) : body).length);
    const response = await fetch(new URL(path, url), { method: 'POST', headers, body, signal: stop.signal });
    const bytes = new Uint8Array(await response.arrayBuffer());
    const answered = response.headers.get('content-type') ?? '';
    // To Chromium, a connection that closes among the headers is a whole answer with no body.
    if (response.ok && answered.startsWith(type) && bytes.length > 0) return bytes;
    if (response.status === 204)
      throw failure('no-content', 'A step on the server had nothing to give.', 'Try another input.');
    const error: SerialisedError | undefined =
      answered.includes('json') && JSON.parse(new TextDecoder().decode(bytes)).error;
    if (!error?.code)
      throw unavailable(
        `answered ${response.status}, and not as inferloom does.`,
        'Check "server.url", and any proxy.',
      );
    if (OUTAGES.includes(error.code)) throw unavailable(`answered: ${error.reason}`, error.remedy);
    throw InferloomError.fromJSON(error);
  } catch (thrown) {
    stop.signal.throwIfAborted();
    if (thrown instanceof InferloomError) throw thrown;
    const remedy = "Check that it runs and, for a page, that its --cors names the page's origin.";
    throw unavailable(`could not be reached: ${reasonOf((thrown as Error).cause ?? thrown)}`, remedy, thrown);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
