// gRPC by hand, for what no client library would send.
import type { ClientHttp2Session } from 'node:http2';
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { InferRequestSchema, InferResponseSchema } from '../../src/kserve/inference_pb';
import { TOKEN } from './setting';

export const encode = (request) => toBinary(InferRequestSchema, create(InferRequestSchema, request));

export function frame(message: Uint8Array, { isCompressed = false, length = message.length } = {}) {
  const prefix = Buffer.from([Number(isCompressed), 0, 0, 0, 0]);
  prefix.writeUInt32BE(length, 1);
  return Buffer.concat([prefix, message]);
}

/** Opens a call. Write to `stream`, and end it or not. */
export function open(session: ClientHttp2Session, headers = {}) {
  const stream = session.request({
    ':method': 'POST',
    ':path': '/inference.GRPCInferenceService/ModelInfer',
    'content-type': 'application/grpc',
    authorization: `Bearer ${TOKEN}`,
    ...headers,
  });
  const [seen, chunks] = [{}, []];
  const answer = new Promise<{ code: number; message: string; headers: object; response }>((resolve, reject) => {
    const see = (more) => {
      Object.assign(seen, more);
    };
    stream.on('response', see).on('trailers', see).on('error', reject);
    stream.on('data', (chunk) => chunks.push(chunk));
    stream.on('end', () =>
      resolve({
        code: Number(seen['grpc-status']),
        message: decodeURIComponent(seen['grpc-message'] ?? ''),
        headers: seen,
        get response() {
          return chunks.length > 0 && fromBinary(InferResponseSchema, Buffer.concat(chunks).subarray(5));
        },
      }),
    );
  });
  return { stream, answer };
}

export function call(session: ClientHttp2Session, body: Uint8Array, headers = {}) {
  const { stream, answer } = open(session, headers);
  stream.end(body);
  return answer;
}
