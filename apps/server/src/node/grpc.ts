import { once } from 'node:events';
import { createServer, type ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { Code } from '@connectrpc/connect';
import { tfsService } from '@inferloom/ovms/server/tfs/grpc';
import type { Desk } from '@inferloom/serving/server-context';
import { type GrpcService, healthService } from '@inferloom/serving/grpc/service';
import { kserveService } from '../kserve/grpc';
import { handlerOf, refuse } from './grpc-call';
import { type Address, after, bind, LINGER_MS, type Listener } from './listen';

const SERVICES: readonly GrpcService[] = [healthService, kserveService, tfsService];

/** With HTTP/2's default of 64 kB, a picture would take many round trips. */
const WINDOW_BYTES = 4 * 2 ** 20;
const MOST_STREAMS = 1024;
/** For a client to read the last answer on a connection that has been ended. */
const PARTING_MS = 250;
const IDLE_MS = 600_000;

/** Serves gRPC over cleartext HTTP/2. */
export async function listenGrpc(desk: Desk, at: Address, more: GrpcService[] = []): Promise<Listener> {
  const handlers = new Map(
    [...SERVICES, ...more]
      .flatMap((service) => service(desk))
      .map((own) => [`/${own.method.parent.typeName}/${own.method.name}`, handlerOf(desk, own)]),
  );
  const { maxHeldBytes, timeoutMs } = desk.limits;
  const server = createServer({
    settings: { initialWindowSize: WINDOW_BYTES, maxConcurrentStreams: MOST_STREAMS },
    // In megabytes. It counts answers on their way out, and past it Node resets new calls.
    maxSessionMemory: Math.ceil(maxHeldBytes / 1e6) + 10,
  });
  server.on('request', (request, response) => {
    const { stream } = request;
    // A client that neither ends its call nor reads the answer.
    const cut = setTimeout(() => stream.destroy(), after(timeoutMs, LINGER_MS));
    stream.once('close', () => clearTimeout(cut));
    if (request.method !== 'POST' || !/^application\/grpc(\+proto)?(;|$)/i.test(request.headers['content-type'] ?? ''))
      return void response.writeHead(415).end();
    const handle = handlers.get(request.url);
    if (!handle) return refuse(response, Code.Unimplemented, 'The server has no such method.');
    // It fails only when the client has gone.
    handle(request, response).catch(() => stream.destroy());
  });

  const sessions = new Set<ServerHttp2Session>();
  const sockets = new Set<Socket>();
  server.on('session', (session) => {
    session.setLocalWindowSize(WINDOW_BYTES);
    // A client connects again for its next call.
    session.setTimeout(after(timeoutMs, IDLE_MS), () => session.close());
    sessions.add(session.once('close', () => sessions.delete(session)));
  });
  server.on('connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    // Node would wait for the client to end its side too, which an idle one may never do.
    socket.once('finish', () => setTimeout(() => socket.destroy(), PARTING_MS).unref());
  });

  const address = await bind(server, at);
  const closed = once(server, 'close');
  return {
    address,
    stop() {
      server.close();
      // Sends GOAWAY, and lets the calls in hand finish.
      for (const session of sessions) session.close();
    },
    async close() {
      const cut = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, LINGER_MS);
      await closed;
      clearTimeout(cut);
    },
  };
}
