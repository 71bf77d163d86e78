import type { Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { InferloomError, reasonOf } from '@inferloom/core/errors';
import { BodyBuffer } from '@inferloom/serving/body-buffer';
import type { RequestContext } from '@inferloom/serving/request-context';
import { badRequest } from '@inferloom/serving/status';

/** Before each message: whether it is compressed, and its length. */
const PREFIX_BYTES = 5;
export const ENCODINGS = ['gzip', 'deflate', 'identity'];

type Frame = { message: Uint8Array; isCompressed: boolean };

const malformed = (reason: string): InferloomError => badRequest(reason, 'Send one message, with a gRPC client.');

export function frame(message: Uint8Array): Uint8Array {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

/** Reads the one message of a call, within the limits on its size and time. */
export async function readMessage(stream: Readable, encoding: unknown, request: RequestContext): Promise<Uint8Array> {
  const { message, isCompressed } = await readFrame(stream, request);
  if (!isCompressed) return message;
  if (encoding !== 'gzip' && encoding !== 'deflate')
    throw badRequest('The message has an encoding that is not read.', 'Use gzip, deflate or none.');
  const inflated = new BodyBuffer();
  let size = 0;
  try {
    for await (const chunk of createUnzip({ chunkSize: 65_536 }).end(message)) {
      // The limit is on the inflated size, of which the compressed size is reserved already.
      size += chunk.length;
      request.reserve(Math.max(0, size - request.record.bodyBytes));
      inflated.add(chunk);
    }
  } catch (thrown) {
    throw thrown instanceof InferloomError ? thrown : malformed(`The message does not inflate: ${reasonOf(thrown)}`);
  }
  return inflated.take();
}

async function readFrame(stream: Readable, request: RequestContext): Promise<Frame> {
  const buffer = new BodyBuffer();
  const prefix = Buffer.alloc(PREFIX_BYTES);
  let received = 0;
  let length: number | undefined;
  function take(chunk: Buffer): void {
    const part = chunk.subarray(length === undefined ? chunk.copy(prefix, received) : 0);
    received += chunk.length;
    if (received < PREFIX_BYTES) return;
    if (length === undefined) {
      length = prefix.readUInt32BE(1);
      request.checkSize(length);
    }
    if (received > PREFIX_BYTES + length) throw malformed('The call has more than one message.');
    request.reserve(part.length);
    buffer.add(part, length);
  }
  const ended = new Promise((resolve, reject) => {
    stream.once('end', resolve).on('data', (chunk: Buffer) => {
      try {
        take(chunk);
      } catch (thrown) {
        stream.removeAllListeners('data');
        reject(thrown);
      }
    });
  });
  try {
    await request.receive(ended);
    if (length === undefined || received !== PREFIX_BYTES + length) throw malformed('The message is cut off.');
    return { message: buffer.take(), isCompressed: prefix[0] === 1 };
  } finally {
    // After an error, the rest of the upload is discarded.
    stream.removeAllListeners('data');
    buffer.clear();
  }
}
