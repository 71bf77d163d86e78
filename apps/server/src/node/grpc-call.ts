import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { Code, ConnectError, createConnectRouter, createContextKey, createContextValues } from '@connectrpc/connect';
import type { UniversalHandler } from '@connectrpc/connect/protocol';
import { parseTimeout } from '@connectrpc/connect/protocol-grpc';
import { universalRequestFromNodeRequest, universalResponseToNodeResponse } from '@connectrpc/connect-node';
import { failure, type InferloomError } from '@inferloom/core/errors';
import type { Desk } from '@inferloom/serving/server-context';
import type { Exchange } from '@inferloom/serving/request-context';
import { checkMessage } from '@inferloom/serving/grpc/measure';
import type { GrpcMethod } from '@inferloom/serving/grpc/service';
import { forClient, statusOf } from '@inferloom/serving/status';
import { deliverMessage } from './grpc-answer';
import { ENCODINGS, PREFIX_BYTES, readMessage } from './grpc-message';

export type Handler = (request: Http2ServerRequest, response: Http2ServerResponse) => Promise<void>;

type Reply = Awaited<ReturnType<UniversalHandler>>;

/** By the HTTP status of the same outcome. */
const CODES: Record<number, Code> = {
  204: Code.Aborted,
  400: Code.InvalidArgument,
  401: Code.Unauthenticated,
  403: Code.PermissionDenied,
  404: Code.NotFound,
  409: Code.FailedPrecondition,
  413: Code.ResourceExhausted,
  429: Code.ResourceExhausted,
  499: Code.Canceled,
  503: Code.Unavailable,
  504: Code.DeadlineExceeded,
};
/** Clients drop a call whose trailers are over 8 kB, and one character can take 9 bytes there. */
const MOST_CHARACTERS = 800;
const HEALTH_BYTES = 1024;
const EXCHANGE = createContextKey<Exchange | undefined>(undefined);

/** Ends a call with no message. */
export function refuse(response: Http2ServerResponse, code: Code, message: string, headers: object = {}): void {
  const { stream } = response;
  if (stream.closed || stream.destroyed) return;
  // Until it has acknowledged our settings, nginx 1.22 would send that on to the next replica, which then refuses it.
  if (code === Code.Unavailable && stream.session?.pendingSettingsAck) {
    stream.session.once('localSettings', () => refuse(response, code, message, headers));
    return;
  }
  const text = encodeURIComponent(Buffer.from(message.slice(0, MOST_CHARACTERS)).toString());
  const status = { 'grpc-status': code, 'grpc-message': text, 'grpc-accept-encoding': ENCODINGS.join() };
  // A proxy tries another replica on HTTP's status, never on gRPC's. Clients read both as UNAVAILABLE.
  const http = code === Code.Unavailable ? 503 : 200;
  stream.respond({ ':status': http, 'content-type': 'application/grpc', ...status, ...headers }, { endStream: true });
}

function bind({ method }: GrpcMethod, readMaxBytes: number, run: (request: never, exchange: Exchange) => unknown) {
  const binaryOptions = { readUnknownFields: false };
  const router = createConnectRouter({ connect: false, grpcWeb: false, readMaxBytes, binaryOptions });
  router.rpc(method, (request, { values }) => run(request as never, values.get(EXCHANGE) as Exchange) as never);
  return router.handlers[0] as UniversalHandler;
}

async function* framed(message: Uint8Array): AsyncIterable<Uint8Array> {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  yield prefix;
  yield message;
}

/** Connect parses a message before any hook of its own sees it. So the token and the limits are checked ahead of it. */
export function handlerOf(desk: Desk, own: GrpcMethod): Handler {
  if ('answer' in own) {
    const answer = bind(own, HEALTH_BYTES, own.answer);
    return async (request, response) => {
      const reply = await answer(universalRequestFromNodeRequest(request, response, undefined, undefined));
      await universalResponseToNodeResponse(reply, response);
    };
  }

  const failures = new WeakMap<Exchange, unknown>();
  const handle = bind(own, Math.min(desk.limits.maxBodyBytes, 2 ** 32 - 1), async (message, exchange) => {
    try {
      return await own.handle(message, exchange);
    } catch (thrown) {
      failures.set(exchange, thrown);
      throw new ConnectError('');
    }
  });
  /** Apart from the sending, so that a slow reader keeps neither the request nor the outputs in memory. */
  async function prepare(request: Http2ServerRequest, exchange: Exchange): Promise<Reply> {
    const message = await readMessage(request, request.headers['grpc-encoding'], exchange);
    checkMessage(message, own.method.input, desk.limits);
    const reply = await handle({
      httpVersion: '2.0',
      method: 'POST',
      url: `http://localhost${request.url}`,
      header: new Headers({ 'content-type': 'application/grpc' }),
      body: framed(message),
      signal: new AbortController().signal,
      contextValues: createContextValues().set(EXCHANGE, exchange),
    });
    if (failures.has(exchange)) throw failures.get(exchange);
    if (reply.trailer?.get('grpc-status') !== '0')
      throw failure('invalid-input', 'The message is not valid.', "Check the client's stubs.");
    return { ...reply, body: await deliverMessage(reply.body, request.stream, exchange, desk.limits.timeoutMs) };
  }
  return async (request, response) => {
    const { headers, stream } = request;
    const { timeoutMs, error: badTimeout } = parseTimeout((headers['grpc-timeout'] as string) ?? null, Infinity);
    const exchange = desk.open({ ...own.label, id: headers['x-request-id'] as string, timeoutMs });
    stream.once('close', exchange.abandon);
    let reply: Reply;
    try {
      desk.admit(headers.authorization);
      if (badTimeout) throw failure('invalid-input', 'grpc-timeout is not a time.', 'Write it as 250m, for 250 ms.');
      reply = await prepare(request, exchange);
      exchange.close(200);
    } catch (thrown) {
      return fail(desk, response, exchange, forClient(thrown));
    } finally {
      stream.off('close', exchange.abandon);
    }
    response.setHeader('x-request-id', exchange.record.id);
    await universalResponseToNodeResponse(reply, response);
  };
}

function fail(desk: Desk, response: Http2ServerResponse, exchange: Exchange, error: InferloomError): void {
  const status = statusOf(error);
  const wait = [429, 503].includes(status) && { 'grpc-retry-pushback-ms': exchange.retryAfterSeconds * 1000 };
  exchange.close(status, error);
  refuse(response, CODES[status] ?? Code.Internal, desk.dialect.messageOf?.(error) ?? error.message, {
    'x-request-id': exchange.record.id,
    ...wait,
  });
}
