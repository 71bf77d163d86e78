import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { type AddressInfo, isIP, type Server as NetServer } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { failure, reasonOf } from '@inferloom/core/errors';
import type { Hono } from 'hono';
import { NATIVE, refusal } from '@inferloom/serving/http/route';
import { ReplyHost } from './connection';

export interface Address {
  host: string;
  port: number;
  /** The flags that set those, for messages. */
  flags: { host: string; port: string };
}

export interface Listener {
  /** `host:port`, with the port that was taken. */
  address: string;
  /** Takes no more connections. */
  stop(): void;
  /** Waits for the answers that are on their way, and ends the connections. */
  close(): Promise<void>;
}

/** Longer than a proxy keeps an idle connection, so that it is the proxy that closes it, and not under a request. */
const KEEP_ALIVE_MS = 75_000;
const HEADERS_MS = 20_000;
const MOST_CONNECTIONS = 10_000;
/** For a client that is slow to take its last answer. */
export const LINGER_MS = 5000;

/** A deadline and some more, within what a timer holds. */
export const after = (timeoutMs: number, moreMs: number): number => Math.min(timeoutMs + moreMs, 2 ** 31 - 1);

export const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|::1)$/i.test(host);

export async function bind(server: NetServer, { host, port, flags }: Address): Promise<string> {
  server.maxConnections = MOST_CONNECTIONS;
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (thrown) {
    const isTaken = (thrown as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const reason = isTaken ? `Port ${port} is in use.` : `${host}:${port} cannot be listened on: ${reasonOf(thrown)}`;
    throw failure(
      'invalid-options',
      reason,
      `Choose another with ${flags.port}${isTaken ? '' : `, or check ${flags.host}`}.`,
      thrown,
    );
  }
  return `${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

/**
 * Any web site can point its own name at 127.0.0.1, and its pages are then of the server's own origin. They cannot
 * do so with an address, a name without dots, or a name that the operator owns.
 */
function isOwnName(header: string | undefined, names: readonly string[]): boolean {
  const name = header?.replace(/:\d+$/, '').toLowerCase() ?? '';
  return (
    !name.includes('.') ||
    name.startsWith('[') ||
    isIP(name) !== 0 ||
    name.endsWith('.localhost') ||
    names.includes(name)
  );
}

/** Serves an app over HTTP/1.1. With `names`, a request for any other host's name is refused. */
export async function listen(app: Hono, at: Address, timeoutMs: number, names?: readonly string[]): Promise<Listener> {
  const handle = getRequestListener((request, { outgoing }) =>
    app.fetch(request, new ReplyHost(outgoing as ServerResponse)),
  );
  let isStopping = false;
  // By default Node looks for late headers only every 30 s.
  const times = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: HEADERS_MS, connectionsCheckingInterval: 1000 };
  const server = createServer(times, (request, response) => {
    if (isStopping) response.shouldKeepAlive = false;
    // Once the answer is written, only the client can keep the connection waiting.
    const limitWait = (): unknown => response.writableFinished || response.setTimeout(after(timeoutMs, LINGER_MS));
    if (!names || isOwnName(request.headers.host, names)) return void handle(request, response).then(limitWait);
    const error = failure(
      'forbidden',
      'The server does not go by this name.',
      'Add it with --allow-host, or set a token.',
    );
    const { status = 403, headers, body } = refusal(error, NATIVE);
    response.writeHead(status, headers).end(body);
  });
  const address = await bind(server, at);
  const closed = once(server, 'close');
  return {
    address,
    stop() {
      isStopping = true;
      server.close();
    },
    async close() {
      const sweep = setInterval(() => server.closeIdleConnections(), 10);
      const cut = setTimeout(() => server.closeAllConnections(), LINGER_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(cut);
    },
  };
}
