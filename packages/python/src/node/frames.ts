// A frame is a length of 64 bits, and then a value: by default, in the binary form of core/values/wire.
import type { Readable, Writable } from 'node:stream';
import { decodeValue, encodeValue } from '@inferloom/core/values/wire';

const PREFIX_BYTES = 8;

export function writeFrame(
  stream: Writable,
  value: unknown,
  encode: (value: unknown) => Uint8Array = encodeValue,
): void {
  const message = encode(value);
  stream.cork();
  stream.write(new Uint8Array(BigUint64Array.of(BigInt(message.length)).buffer));
  stream.write(message);
  stream.uncork();
}

/** Each frame is copied once, into memory of its own that its tensors then use. A faulty one destroys the stream. */
export function readFrames(
  stream: Readable,
  onValue: (value: unknown) => void,
  decode: (message: Uint8Array) => unknown = decodeValue,
): void {
  const prefix = new Uint8Array(PREFIX_BYTES);
  let [target, filled] = [prefix, 0];
  const take = (chunk: Uint8Array): void => {
    for (let at = 0; at < chunk.length; ) {
      const part = chunk.subarray(at, at + target.length - filled);
      target.set(part, filled);
      at += part.length;
      filled += part.length;
      if (filled < target.length) return;
      if (target !== prefix) onValue(decode(target));
      target = target === prefix ? new Uint8Array(Number(new BigUint64Array(prefix.buffer)[0])) : prefix;
      filled = 0;
    }
  };
  stream.on('data', (chunk: Uint8Array) => {
    try {
      take(chunk);
    } catch (thrown) {
      stream.destroy(thrown as Error);
    }
  });
}
