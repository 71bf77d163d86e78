import { once } from 'node:events';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { create, toBinary } from '@bufbuild/protobuf';
import { Code } from '@connectrpc/connect';
import { parseTimeout } from '@connectrpc/connect/protocol-grpc';
import type { GrpcMethod, RequestContext, ServerContext } from '@inferloom/serving';
import { badRequest, ChunkedResponse, forClient, statusOf } from '@inferloom/serving';
import { parseMessage } from '@inferloom/serving/grpc/measure';
import { ENCODINGS, frame, readMessage } from './grpc-message';

type Method<Key extends string> = Extract<GrpcMethod, Record<Key, unknown>>;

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
const MAX_CHARACTERS = 800;
const HEALTH_BYTES = 1024;

/** Ends a call with a status and no message. */
export function sendError(response: Http2ServerResponse, code: Code, message: string, headers: object = {}): void {
  const { stream } = response;
  if (stream.closed || stream.destroyed) return;
  // Until it has acknowledged our settings, nginx 1.22 would send that on to the next replica, which then refuses it.
  if (code === Code.Unavailable && stream.session?.pendingSettingsAck) {
    stream.session.once('localSettings', () => sendError(response, code, message, headers));
    return;
  }
  const text = encodeURIComponent(Buffer.from(message.slice(0, MAX_CHARACTERS)).toString());
  const status = { 'grpc-status': code, 'grpc-message': text, 'grpc-accept-encoding': ENCODINGS.join() };
  // A proxy tries another replica on HTTP's status, never on gRPC's. Clients read both as UNAVAILABLE.
  const http = code === Code.Unavailable ? 503 : 200;
  stream.respond({ ':status': http, 'content-type': 'application/grpc', ...status, ...headers }, { endStream: true });
}

const encode = ({ method: { output } }: GrpcMethod, reply: object): Uint8Array =>
  frame(toBinary(output, create(output, reply as never)));

function startReply(response: Http2ServerResponse, headers: object = {}): Http2ServerResponse {
  response.addTrailers({ 'grpc-status': '0' });
  return response.writeHead(200, { 'content-type': 'application/grpc+proto', ...headers });
}

export async function handleCheck(method: Method<'check'>, response: Http2ServerResponse): Promise<void> {
  let bytes = 0;
  for await (const chunk of response.req.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > HEALTH_BYTES) return sendError(response, Code.ResourceExhausted, 'The health check is too large.');
  }
  startReply(response).end(encode(method, method.check()));
}

/** Separate from the sending, so that a slow reader keeps neither the message nor the outputs in memory. */
async function run(method: Method<'handle'>, call: Http2ServerRequest, request: RequestContext) {
  const bytes = await readMessage(call, call.headers['grpc-encoding'], request);
  const message = parseMessage(bytes, method.method.input, request.limits);
  return chunksOf(encode(method, await method.handle(message as never, request)), call, request);
}

function chunksOf(reply: Uint8Array, { stream }: Http2ServerRequest, request: RequestContext): ChunkedResponse {
  const disconnect = (): void => void stream.destroy(new Error('It is read too slowly.'));
  return new ChunkedResponse(reply, request.reserveResponse(reply.length), request.limits.timeoutMs, disconnect);
}

/** gRPC libraries parse a message before any hook sees it. Here the token and the limits are checked first. */
export async function handleCall(server: ServerContext, method: Method<'handle'>, response: Http2ServerResponse) {
  const { headers, stream } = response.req;
  const { timeoutMs, error: badTimeout } = parseTimeout((headers['grpc-timeout'] as string) ?? null, Infinity);
  const request = server.open({ ...method.label, id: headers['x-request-id'] as string, timeoutMs });
  const id = { 'x-request-id': request.record.id };
  stream.once('close', request.onDisconnect);
  let chunks: ChunkedResponse;
  try {
    request.client = server.authorise({
      authorization: headers.authorization,
      address: stream.session?.socket?.remoteAddress,
    });
    if (badTimeout) throw badRequest('grpc-timeout is not a time.', 'Write it as 250m, for 250 ms.');
    chunks = await run(method, response.req, request);
    request.close(200);
  } catch (thrown) {
    const error = forClient(thrown);
    const status = statusOf(error);
    const wait = [429, 503].includes(status) && { 'grpc-retry-pushback-ms': request.retryAfterSeconds * 1000 };
    request.close(status, error);
    const message = server.overrides.messageOf?.(error) ?? error.message;
    return sendError(response, CODES[status] ?? Code.Internal, message, { ...id, ...wait });
  }
  if (stream.destroyed) return chunks.release();
  stream.once('close', chunks.release);
  startReply(response, id);
  for (let chunk = chunks.next(); chunk; chunk = chunks.next()) if (!response.write(chunk)) await once(stream, 'drain');
  response.end();
}
