import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, isIP, type Server as NetServer, type Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { failure, reasonOf } from '@inferloom/core/errors';
import { type Address, errorResponse, MAX_TIMER_MS, type ServerContext } from '@inferloom/serving';
import { NodeConnection } from './connection';
import { closeAfterBody, limitWait } from './linger';
import type { Tls } from './tls';

export interface Listener {
  /** `host:port`, with the port that was taken. */
  address: string;
  /** Takes no more connections. */
  stop(): void;
  /** Waits for the responses that are being sent, and ends the connections. */
  close(): Promise<void>;
}

/** Longer than a proxy keeps an idle connection, so that it is the proxy that closes it, and not under a request. */
const KEEP_ALIVE_MS = 75_000;
const HEADERS_MS = 20_000;
/** Node's own limit of five minutes would cut off a large import. Every route has a timeout for its body. */
const BODY_MS = 3_600_000;
const MAX_CONNECTIONS = 10_000;
/** For a client that is slow to read its last response. */
export const LINGER_MS = 5000;

/** A timeout plus a margin, within a timer's range. */
export const after = (timeoutMs: number, moreMs: number): number => Math.min(timeoutMs + moreMs, MAX_TIMER_MS);

export const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|::1)$/i.test(host);

export async function bind(server: NetServer, { host, port, flags }: Address, onStop?: () => void): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (thrown) {
    const isTaken = (thrown as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const reason = isTaken ? `Port ${port} is in use.` : `${host}:${port} cannot be listened on: ${reasonOf(thrown)}`;
    const remedy = `Choose another with ${flags.port}${isTaken ? '' : `, or check ${flags.host}`}.`;
    throw failure('invalid-options', reason, remedy, thrown);
  }
  const closed = once(server, 'close');
  return {
    address: `${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    stop() {
      server.close();
      onStop?.();
    },
    async close() {
      const timer = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, LINGER_MS);
      await closed.finally(() => clearTimeout(timer));
    },
  };
}

/**
 * Guards against DNS rebinding: any site can point its own name at 127.0.0.1, which gives its pages the server's origin.
 * It cannot do so with an address, a name without dots, or a name that the operator allows.
 */
function isAllowedHost(header: string | undefined, allowed: readonly string[]): boolean {
  const name = header?.replace(/:\d+$/, '').toLowerCase() ?? '';
  const isAddress = name.startsWith('[') || isIP(name) !== 0;
  return isAddress || !name.includes('.') || name.endsWith('.localhost') || allowed.includes(name);
}

/** Serves HTTP/1.1. On loopback with no token, it checks each request's `Host`. */
export async function listen(context: ServerContext, at: Address, allowHost: string[], tls?: Tls): Promise<Listener> {
  const { app, limits, needsToken } = context;
  const names = isLoopback(at.host) && !needsToken ? allowHost.map((name) => name.toLowerCase()) : undefined;
  const handle = getRequestListener(
    (request, { outgoing }) => app.fetch(request, new NodeConnection(outgoing as ServerResponse)),
    // Hono would give a refused upload only half a second, and most clients read no answer until they have sent it all.
    { autoCleanupIncoming: false },
  );
  // By default Node looks for late headers only every 30 s.
  const times = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: HEADERS_MS, connectionsCheckingInterval: 1000 };
  const onRequest: RequestListener = (request, response) => {
    if (!server.listening) response.shouldKeepAlive = false;
    if (!response.shouldKeepAlive) closeAfterBody(request);
    const onWritten = (): void => limitWait(response, after(limits.timeoutMs, LINGER_MS));
    if (!names || isAllowedHost(request.headers.host, names)) return void handle(request, response).then(onWritten);
    const remedy = 'Add it with --allow-host, or set a token.';
    const { headers, body } = errorResponse(failure('forbidden', 'The server does not go by this name.', remedy));
    response.writeHead(403, headers).end(body);
    onWritten();
  };
  const server = tls ? createSecureServer({ ...times, ...tls }, onRequest) : createServer(times, onRequest);
  server.requestTimeout = BODY_MS;
  const listener = await bind(server, at);
  function close(): Promise<void> {
    const sweep = setInterval(() => server.closeIdleConnections(), 10);
    return listener.close().finally(() => clearInterval(sweep));
  }
  return { ...listener, close };
}
