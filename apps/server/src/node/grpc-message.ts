import type { Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { InferloomError, reasonOf } from '@inferloom/core/errors';
import { type AddChunk, badRequest, collectBody, type RequestContext } from '@inferloom/serving';

/** Before each message: whether it is compressed, and its length. */
const PREFIX_BYTES = 5;
export const ENCODINGS = ['gzip', 'deflate', 'identity'];

const malformed = (reason: string): InferloomError => badRequest(reason, 'Send one message, with a gRPC client.');

export function frame(message: Uint8Array): Uint8Array {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

/** Reads the one message of a call, within the limits on its size and time. */
export async function readMessage(stream: Readable, encoding: unknown, request: RequestContext): Promise<Uint8Array> {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  const message = await readFrame(stream, prefix, request);
  if (prefix[0] !== 1) return message;
  if (encoding !== 'gzip' && encoding !== 'deflate')
    throw badRequest('The message has an encoding that is not read.', 'Use gzip, deflate or none.');
  return collectBody(async (add) => {
    let size = 0;
    for await (const chunk of createUnzip({ chunkSize: 65_536 }).end(message)) {
      // The limit is on the inflated size, of which the compressed size is reserved already.
      size += chunk.length;
      request.reserve(Math.max(0, size - request.record.bodyBytes));
      add(chunk);
    }
  }).catch((thrown) => {
    throw thrown instanceof InferloomError ? thrown : malformed(`The message does not inflate: ${reasonOf(thrown)}`);
  });
}

/** Fills `prefix`, and returns the message that follows it. */
async function readFrame(stream: Readable, prefix: Buffer, request: RequestContext): Promise<Uint8Array> {
  let received = 0;
  function take(chunk: Buffer, add: AddChunk): void {
    const start = received < PREFIX_BYTES ? chunk.copy(prefix, received) : 0;
    received += chunk.length;
    if (received < PREFIX_BYTES) return;
    const length = prefix.readUInt32BE(1);
    if (start > 0) request.checkSize(length);
    if (received > PREFIX_BYTES + length) throw malformed('The call has more than one message.');
    add(chunk.subarray(start), length);
  }
  const upload = (add: AddChunk): Promise<unknown> =>
    new Promise((resolve, reject) => {
      stream.once('end', resolve).on('data', (chunk: Buffer) => {
        try {
          take(chunk, add);
        } catch (thrown) {
          stream.removeAllListeners('data');
          reject(thrown);
        }
      });
    });
  // After an error, the rest of the upload is discarded.
  const message = await request.receive(upload).finally(() => stream.removeAllListeners('data'));
  if (received !== PREFIX_BYTES + prefix.readUInt32BE(1)) throw malformed('The message is cut off.');
  return message;
}
