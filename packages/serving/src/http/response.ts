import { failure, toJson } from '@inferloom/core';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Context } from 'hono';
import { ChunkedResponse } from '../chunked-response';
import type { Limits } from '../limits';
import { CHUNK_BYTES } from '../memory-budget';
import type { RequestContext } from '../request-context';

/** The daemon passes this as Hono's `env`. It saves each request an `AbortSignal` and a `Headers`. */
export abstract class HttpConnection {
  /** The peer's IP address. */
  abstract readonly address: string | undefined;
  /** Calls back when the response has been sent, or the connection has closed. */
  abstract onClose(listener: () => void): void;
  abstract destroy(): void;
}

export interface HttpResponse {
  body: string | Uint8Array | ReadableStream | null;
  /** The server keeps these bytes anyway, so they do not count against its memory budget. */
  isShared?: boolean;
  status?: number;
  headers?: Record<string, string>;
}

export const json = (value: unknown, status?: number): HttpResponse => ({
  body: toJson(value),
  status,
  headers: { 'content-type': 'application/json' },
});

/** Mounted in another app, the context may hold headers that its middleware has set. */
export const respond = (c: Context, { body, status = 200, headers }: HttpResponse): Response =>
  c.env instanceof HttpConnection
    ? new Response(body as string, { status, headers })
    : c.newResponse(body as string, status as 200, headers);

/** About what a byte of an image takes as text, with its comma. */
const BYTES_PER_NUMBER = 4;

function countNumbers(value: unknown): number {
  if (ArrayBuffer.isView(value)) return (value as Uint8Array).length;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((sum: number, member) => sum + countNumbers(member), 0);
}

/** JSON is written on the server's own thread, where a large image would take all the memory that it has. */
export function checkFitsJson(outputs: unknown, { maxTensorBytes }: Limits): void {
  const numbers = countNumbers(outputs);
  if (numbers * BYTES_PER_NUMBER <= maxTensorBytes) return;
  const reason = `The outputs have ${numbers} numbers, too many for JSON.`;
  throw overLimit(reason, '--max-tensor-mb, or ask for a binary form');
}

/** Counts a response against the memory budget until the client has read it. Throws `overloaded` if it does not fit. */
export function withinBudget({ env, req }: Context, response: HttpResponse, request: RequestContext): HttpResponse {
  const { body, isShared } = response;
  if (body === null || body instanceof ReadableStream || isShared || req.method === 'HEAD') return response;
  const connection = env instanceof HttpConnection ? env : undefined;
  if (body.length > CHUNK_BYTES) {
    const bytes = typeof body === 'string' ? new TextEncoder().encode(body) : body;
    const headers = { ...response.headers, 'content-length': String(bytes.length) };
    return { ...response, headers, body: streamOf(bytes, request, connection) };
  }
  // Other hosts do not report when they have written a body.
  if (connection) {
    const reservation = request.reserveResponse(body.length);
    reservation.startTransfer(() => connection.destroy());
    connection.onClose(() => reservation.release());
  }
  return response;
}

function streamOf(bytes: Uint8Array, request: RequestContext, connection?: HttpConnection): ReadableStream {
  let controller: ReadableStreamDefaultController;
  let isEvicted = false;
  const chunks = new ChunkedResponse(bytes, request.reserveResponse(bytes.length), request.limits.timeoutMs, () => {
    isEvicted = true;
    if (connection) connection.destroy();
    else controller.error(failure('cancelled', 'The client read its answer too slowly.', 'Nothing need be done.'));
  });
  connection?.onClose(chunks.release);
  const source: UnderlyingDefaultSource = {
    start(given) {
      controller = given;
    },
    pull() {
      const chunk = chunks.next();
      if (chunk) controller.enqueue(chunk);
      else if (!isEvicted) controller.close();
    },
    cancel: chunks.release,
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
