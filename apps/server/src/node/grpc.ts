import { createSecureServer, createServer, type Http2Server, type ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { Code } from '@connectrpc/connect';
import type { Address, ServerContext } from '@inferloom/serving';
import { kserveService } from '../kserve/grpc';
import { GRPC_SERVICES } from '../packs';
import { handleCall, handleCheck, sendError } from './grpc-call';
import { after, bind, LINGER_MS, type Listener } from './listen';
import type { Tls } from './tls';

/** With HTTP/2's default of 64 kB, an image would take many round trips. */
const WINDOW_BYTES = 4 * 2 ** 20;
const MAX_STREAMS = 1024;
/** For a client to read the last response on a connection that has been ended. */
const CLOSE_GRACE_MS = 250;
const IDLE_MS = 600_000;

/** Serves gRPC over HTTP/2. */
export async function listenGrpc(context: ServerContext, at: Address, tls?: Tls): Promise<Listener> {
  const added = await Promise.all(GRPC_SERVICES.map((load: () => Promise<typeof kserveService>) => load()));
  const services = [kserveService, ...added].flatMap((service) => service(context));
  const all = [...services, ...context.plugins.flatMap(({ grpc = [] }) => grpc)];
  const methods = new Map(all.map((each) => [`/${each.method.parent.typeName}/${each.method.name}`, each]));
  const { maxHeldBytes, timeoutMs } = context.limits;
  const options = {
    settings: { initialWindowSize: WINDOW_BYTES, maxConcurrentStreams: MAX_STREAMS },
    // In megabytes. It counts responses on their way out, and past it Node resets new calls.
    maxSessionMemory: Math.ceil(maxHeldBytes / 1e6) + 10,
  };
  const server: Http2Server = tls ? createSecureServer({ ...options, ...tls }) : createServer(options);
  server.on('request', (request, response) => {
    const { stream } = request;
    // A client that neither ends its call nor reads the response.
    const timer = setTimeout(() => stream.destroy(), after(timeoutMs, LINGER_MS));
    stream.once('close', () => clearTimeout(timer));
    if (request.method !== 'POST' || !/^application\/grpc(\+proto)?(;|$)/i.test(request.headers['content-type'] ?? ''))
      return void response.writeHead(415).end();
    const method = methods.get(request.url);
    if (!method) return sendError(response, Code.Unimplemented, 'The server has no such method.');
    // These fail only when the client has gone.
    ('check' in method ? handleCheck(method, response) : handleCall(context, method, response)).catch(() =>
      stream.destroy(),
    );
  });

  const sessions = new Set<ServerHttp2Session>();
  server.on('session', (session) => {
    session.setLocalWindowSize(WINDOW_BYTES);
    // A client connects again for its next call.
    session.setTimeout(after(timeoutMs, IDLE_MS), () => session.close());
    sessions.add(session.once('close', () => sessions.delete(session)));
  });
  server.on(tls ? 'secureConnection' : 'connection', (socket: Socket) => {
    // Node would wait for the client to end its side too, which an idle one may never do.
    socket.once('finish', () => setTimeout(() => socket.destroy(), CLOSE_GRACE_MS).unref());
  });
  return bind(server, at, () => {
    // Sends GOAWAY, and lets the calls in flight finish.
    for (const session of sessions) session.close();
  });
}
