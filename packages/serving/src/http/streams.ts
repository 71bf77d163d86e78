// Bodies and responses that are too large to hold. The timeout applies to each wait for the client, and not to the whole.
import { failure } from '@inferloom/core/errors';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Context } from 'hono';
import type { RequestContext } from '../request-context';
import { expectedLength, openBody, unreadable } from './body';
import { HttpConnection } from './response';

/** Yields a request's body as it arrives. `flag` sets `maxBytes`, which counts after any decompression. */
export function streamBody(
  { req: { raw } }: Context,
  request: RequestContext,
  { maxBytes, flag }: { maxBytes: number; flag: string },
): AsyncIterable<Uint8Array> {
  const checkSize = (bytes: number): void => {
    if (bytes > maxBytes) throw overLimit(`The body is over the limit of ${maxBytes / 1e6} MB.`, flag);
  };
  checkSize(expectedLength(raw) ?? 0);
  request.stopTimeout();
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const reader = openBody(raw, request);
    while (reader) {
      request.restartTimeout();
      const { value } = await request.until(reader.read()).catch((thrown) => Promise.reject(unreadable(thrown)));
      request.stopTimeout();
      if (!value) return;
      request.record.bodyBytes += value.length;
      checkSize(request.record.bodyBytes);
      yield value;
    }
  }
  return chunks();
}

/**
 * A response's body, which takes each chunk when the client has read the last. It awaits the first, so that an early
 * failure gets its status. A later one cuts the connection, so that the client cannot take a part for the whole.
 */
export async function streamText(
  { env, req }: Context,
  request: RequestContext,
  text: AsyncIterable<string>,
): Promise<ReadableStream | null> {
  const chunks = text[Symbol.asyncIterator]();
  const connection = env instanceof HttpConnection ? env : undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isOver = false;
  const release = (): void => {
    isOver = true;
    clearTimeout(timer);
    chunks.return?.().catch(() => {});
  };
  let first: IteratorResult<string> | undefined = await request.until(chunks.next(), release);
  if (req.method === 'HEAD') {
    release();
    return null;
  }
  function cut(controller: ReadableStreamDefaultController): void {
    release();
    if (connection) connection.destroy();
    else controller.error(failure('cancelled', 'The answer was cut off.', 'Ask again.'));
  }
  function awaitClient(controller: ReadableStreamDefaultController): void {
    timer = setTimeout(() => cut(controller), request.limits.timeoutMs);
    (timer as { unref?(): void }).unref?.();
  }
  async function pull(controller: ReadableStreamDefaultController): Promise<void> {
    clearTimeout(timer);
    const next = first ?? (await chunks.next().catch(() => cut(controller)));
    first = undefined;
    if (!next || isOver) return;
    if (next.done) return controller.close();
    awaitClient(controller);
    controller.enqueue(new TextEncoder().encode(next.value));
  }
  connection?.onClose(release);
  return new ReadableStream({ start: awaitClient, pull, cancel: release }, { highWaterMark: 0 });
}
