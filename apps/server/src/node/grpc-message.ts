import type { Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import type { Exchange } from '@inferloom/serving/request-context';
import { Gathering } from '@inferloom/serving/body-buffer';

/** Before each message: whether it is compressed, and its length. */
export const PREFIX_BYTES = 5;
export const ENCODINGS = ['gzip', 'deflate', 'identity'];

const malformed = (reason: string): InferloomError =>
  failure('invalid-input', reason, 'Send one message, with a gRPC client.');

/** Reads the one message of a call, within the limits on its size and time. */
export async function readMessage(stream: Readable, encoding: unknown, exchange: Exchange): Promise<Uint8Array> {
  const { message, isCompressed } = await readFrame(stream, exchange);
  if (!isCompressed) return message;
  if (encoding !== 'gzip' && encoding !== 'deflate')
    throw failure('invalid-input', 'The message has an encoding that is not read.', 'Use gzip, deflate or none.');
  const chunks: Buffer[] = [];
  let unpaid = -message.length;
  try {
    for await (const chunk of createUnzip({ chunkSize: 65_536 }).end(message)) {
      // The limit is on the inflated size, of which the compressed size has been claimed.
      unpaid += chunk.length;
      exchange.reserve(Math.max(unpaid, 0));
      unpaid = Math.min(unpaid, 0);
      chunks.push(chunk);
    }
  } catch (thrown) {
    throw thrown instanceof InferloomError ? thrown : malformed(`The message does not inflate: ${reasonOf(thrown)}`);
  }
  return Buffer.concat(chunks);
}

async function readFrame(
  stream: Readable,
  exchange: Exchange,
): Promise<{ message: Uint8Array; isCompressed: boolean }> {
  const gathering = new Gathering();
  const prefix = Buffer.alloc(PREFIX_BYTES);
  let received = 0;
  let length: number | undefined;
  function take(chunk: Buffer): void {
    const part = chunk.subarray(length === undefined ? chunk.copy(prefix, received) : 0);
    received += chunk.length;
    if (received < PREFIX_BYTES) return;
    if (length === undefined) {
      length = prefix.readUInt32BE(1);
      exchange.checkSize(length);
    }
    if (received > PREFIX_BYTES + length) throw malformed('The call has more than one message.');
    exchange.reserve(part.length);
    gathering.add(part, length);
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
    await exchange.receive(ended);
    if (length === undefined || received !== PREFIX_BYTES + length) throw malformed('The message is cut off.');
    return { message: gathering.take(), isCompressed: prefix[0] === 1 };
  } finally {
    // After a refusal, what still comes is dropped.
    stream.removeAllListeners('data');
    gathering.clear();
  }
}
