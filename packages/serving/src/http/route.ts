import type { InferloomError } from '@inferloom/core/errors';
import type { Context, Handler } from 'hono';
import type { RequestContext } from '../request-context';
import type { ServerContext } from '../server-context';
import { badRequest, forClient, statusOf } from '../status';
import { HttpConnection, type HttpResponse, json, respond, withinBudget } from './response';

export interface Protocol {
  name: string;
  /** The body of an error response. */
  describe(error: InferloomError): unknown;
  /** Where its status is not the usual one. */
  statusOf?(error: InferloomError): number | undefined;
}

export const NATIVE: Protocol = { name: 'http', describe: (error) => ({ error }) };

/** The tensor protocols report an error as `{ error: text }`. */
export const tensorProtocol = ({ overrides }: ServerContext, name: string): Protocol => ({
  name,
  describe: (error) => ({ error: overrides.messageOf?.(error) ?? error.message }),
  statusOf: (error) => overrides.statusOf?.(error),
});

export function errorResponse(error: InferloomError, protocol = NATIVE, retryAfterSeconds = 1): HttpResponse {
  const status = protocol.statusOf?.(error) ?? statusOf(error);
  if (status === 204) return { body: null, status };
  const { body, headers = {} } = json(protocol.describe(error));
  if (status === 429 || status === 503) headers['retry-after'] = String(retryAfterSeconds);
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  return { body, status, headers };
}

function onDisconnect({ env, req }: Context, listener: () => void): void {
  if (env instanceof HttpConnection) env.onClose(listener);
  else if (req.raw.signal.aborted) listener();
  else req.raw.signal.addEventListener('abort', listener);
}

/** What Hono's `env` is on Node, Deno and Bun. */
interface Host {
  incoming?: { socket?: { remoteAddress?: string } };
  remoteAddr?: { hostname?: string };
  requestIP?(request: Request): { address: string } | null;
}

function addressOf({ env, req }: Context): string | undefined {
  if (env instanceof HttpConnection) return env.address;
  const host: Host | undefined = env;
  return host?.incoming?.socket?.remoteAddress ?? host?.remoteAddr?.hostname ?? host?.requestIP?.(req.raw)?.address;
}

export type Handle = (c: Context, request: RequestContext) => HttpResponse | Promise<HttpResponse>;

/** Makes the handlers of one protocol. Each checks the token, enforces the timeout, and records the outcome. */
export function routesOf(
  server: ServerContext,
  protocol = NATIVE,
  { needsAdmin = false } = {},
): (method: string, handle: Handle) => Handler {
  return (method, handle) => async (c) => {
    const timeout = c.req.header('x-timeout-ms');
    const timeoutMs = Number(timeout) >= 1 ? Number(timeout) : undefined;
    const request = server.open({ protocol: protocol.name, method, id: c.req.header('x-request-id'), timeoutMs });
    let response: HttpResponse;
    try {
      request.client = server.authorise(
        { authorization: c.req.header('authorization'), address: addressOf(c) },
        needsAdmin,
      );
      if (timeout !== undefined && !timeoutMs)
        throw badRequest('X-Timeout-Ms is not a time.', 'Give a number of milliseconds, 1 or more.');
      onDisconnect(c, request.onDisconnect);
      response = withinBudget(c, await handle(c, request), request);
      request.close(response.status ?? 200);
    } catch (thrown) {
      const error = forClient(thrown);
      response = errorResponse(error, protocol, request.retryAfterSeconds);
      request.close(response.status as number, error);
    }
    return respond(c, { ...response, headers: { 'x-request-id': request.record.id, ...response.headers } });
  };
}
