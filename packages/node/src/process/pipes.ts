// A server and the thread in a worker's process talk over two pipes, bypassing that process's main thread.
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { Deserializer, Serializer } from 'node:v8';
import { readFrames, writeFrame } from '@inferloom/python/node/frames';
import type { Endpoint } from 'comlink';

/** Their descriptors in the worker's process, after the standard three and Node's own channel. */
export const [CALLS, REPLIES] = [4, 5];

/** A frame is a count of messages, and then the messages. */
const COUNT_BYTES = 4;

function decode(frame: Uint8Array): unknown[] {
  const deserializer = new Deserializer(frame.subarray(COUNT_BYTES));
  deserializer.readHeader();
  return Array.from({ length: new DataView(frame.buffer, frame.byteOffset).getUint32(0) }, () =>
    deserializer.readValue(),
  );
}

/**
 * Clones messages as `postMessage` does, and throws as it does. A write costs more than a small model's run, so messages
 * are batched into one frame until `schedule` calls back. A frame that cannot be read destroys `input`, with an error.
 */
export function pipeEndpoint(input: Readable, output: Writable, schedule: (flush: () => void) => void): Endpoint {
  const listeners = new Set<unknown>();
  function receive(messages: unknown): void {
    for (const data of messages as unknown[])
      for (const listener of listeners) (listener as (event: { data: unknown }) => void)({ data });
  }
  readFrames(input, receive, decode);
  // Ignore a broken pipe: the process's exit is reported instead.
  output.on('error', () => {});

  // Node's `serialize` would make each typed array a view of a frame that other requests share.
  let batch: Serializer | undefined;
  let count = 0;
  function flush(): void {
    const frame = batch?.releaseBuffer();
    frame?.writeUInt32BE(count);
    if (frame) writeFrame(output, frame, () => frame);
    [batch, count] = [undefined, 0];
  }
  return {
    postMessage(message) {
      if (!batch) {
        batch = new Serializer();
        batch.writeRawBytes(new Uint8Array(COUNT_BYTES));
        batch.writeHeader();
        schedule(flush);
      }
      try {
        batch.writeValue(message);
        count++;
      } catch (thrown) {
        // The part that was written is beyond the count, so it is never read, but nothing can follow it.
        flush();
        throw thrown;
      }
    },
    addEventListener: (_, listener) => listeners.add(listener),
    removeEventListener: (_, listener) => listeners.delete(listener),
  };
}

/** The worker's end. */
export function endpointToServer(onUnreadable: () => void): Endpoint {
  const calls = new Socket({ fd: CALLS, writable: false }).on('error', onUnreadable);
  const replies = new Socket({ fd: REPLIES, readable: false });
  // As Node does for stdout. Otherwise a large reply would go out one pipeful after each model that blocks the thread.
  (replies as unknown as { _handle: { setBlocking(blocks: boolean): void } })._handle.setBlocking(true);
  // Replies go out before the next task, which may be a model that blocks the thread.
  return pipeEndpoint(calls, replies, process.nextTick);
}
