import { failure, type InferloomError } from '@inferloom/core/errors';
import { toJson } from '@inferloom/core/values/json';
import type { Context, Handler } from 'hono';
import type { Desk } from '../server-context';
import type { Exchange } from '../request-context';
import { forClient, statusOf } from '../status';
import { deliver } from './response';
import { OwnHost } from './connection';

/** An answer, before the headers that every one has. */
export interface Answer {
  body: string | Uint8Array | ReadableStream | null;
  /** The server keeps these bytes whoever asks for them, so they take no room. */
  isShared?: boolean;
  status?: number;
  headers?: Record<string, string>;
}

export const json = (value: unknown, status?: number): Answer => ({
  body: toJson(value),
  status,
  headers: { 'content-type': 'application/json' },
});

export interface Protocol {
  name: string;
  /** The body of a refusal. */
  describe(error: InferloomError): unknown;
  /** Where its status is not the usual one. */
  statusOf?(error: InferloomError): number | undefined;
}

export const NATIVE: Protocol = { name: 'http', describe: (error) => ({ error }) };

export function refusal(error: InferloomError, protocol: Protocol, retryAfterSeconds = 1): Answer {
  const status = protocol.statusOf?.(error) ?? statusOf(error);
  if (status === 204) return { body: null, status };
  const { body, headers = {} } = json(protocol.describe(error));
  if (status === 429 || status === 503) headers['retry-after'] = String(retryAfterSeconds);
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  return { body, status, headers };
}

/** In someone else's app, the context may hold headers that their middleware has set. */
export const respond = (c: Context, { body, status = 200, headers }: Answer): Response =>
  c.env instanceof OwnHost
    ? new Response(body as string, { status, headers })
    : c.newResponse(body as string, status as 200, headers);

function whenGone({ env, req }: Context, listener: () => void): void {
  if (env instanceof OwnHost) env.onClose(listener);
  else if (req.raw.signal.aborted) listener();
  else req.raw.signal.addEventListener('abort', listener);
}

/** Makes the handlers of one protocol. Each checks the token, keeps the deadline, and records what came of the request. */
export function routesOf(
  desk: Desk,
  protocol: Protocol,
): (method: string, handle: (c: Context, exchange: Exchange) => Answer | Promise<Answer>) => Handler {
  return (method, handle) => async (c) => {
    const timeout = c.req.header('x-timeout-ms');
    const timeoutMs = Number(timeout) >= 1 ? Number(timeout) : undefined;
    const exchange = desk.open({ protocol: protocol.name, method, id: c.req.header('x-request-id'), timeoutMs });
    let answer: Answer;
    try {
      desk.admit(c.req.header('authorization'));
      if (timeout !== undefined && !timeoutMs)
        throw failure('invalid-input', 'X-Timeout-Ms is not a time.', 'Give a number of milliseconds, 1 or more.');
      whenGone(c, exchange.abandon);
      answer = deliver(c, await handle(c, exchange), exchange, desk.limits.timeoutMs);
      exchange.close(answer.status ?? 200);
    } catch (thrown) {
      const error = forClient(thrown);
      answer = refusal(error, protocol, exchange.retryAfterSeconds);
      exchange.close(answer.status as number, error);
    }
    const { body, status, headers } = answer;
    return respond(c, { body, status, headers: { 'x-request-id': exchange.record.id, ...headers } });
  };
}
