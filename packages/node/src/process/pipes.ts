// A server and the thread in a worker's process talk over two pipes, with no stop at that process's main thread.
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { Deserializer, Serializer } from 'node:v8';
import { readFrames, writeFrame } from '@inferloom/python/node/frames';
import type { Endpoint } from 'comlink';

/** Their descriptors in the worker's process, after the standard three and Node's own channel. */
export const [CALLS, REPLIES] = [4, 5];

/** As `postMessage` clones. Node's `serialize` would make each typed array a view of a message that others share. */
function encode(value: unknown): Uint8Array {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

function decode(message: Uint8Array): unknown {
  const deserializer = new Deserializer(message);
  deserializer.readHeader();
  return deserializer.readValue();
}

/** A message that cannot be read destroys `input`, with an error. */
export function pipeEndpoint(input: Readable, output: Writable): Endpoint {
  const listeners = new Set<unknown>();
  const receive = (data: unknown): void => {
    for (const listener of [...listeners]) (listener as (event: { data: unknown }) => void)({ data });
  };
  readFrames(input, receive, decode);
  // The exit that follows says more than a broken pipe does.
  output.on('error', () => {});
  return {
    postMessage: (message) => writeFrame(output, message, encode),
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
  return pipeEndpoint(calls, replies);
}
