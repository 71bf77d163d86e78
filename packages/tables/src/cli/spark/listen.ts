// A Node process on a Spark executor. Its Python workers connect to a socket, and each message on it is two lengths of
// 32 bits, then that many bytes of JSON and of data.

import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { locate } from '@inferloom/core';
import { byteReader } from '../read/byte-reader';

export interface Listener {
  /** The socket's path, and the descriptor on which it is already listening. */
  path: string;
  descriptor: number;
  /** The executor's process, which this one must not outlive. */
  owner: number;
  idleSeconds: number;
}

export interface Reply {
  json?: object;
  parts?: ArrayBufferView[];
}

/** The signal aborts when the task hangs up. */
export type Answer<Request> = (request: Request, bytes: Uint8Array, signal: AbortSignal) => Reply | Promise<Reply>;

const WATCH_MS = 500;

/** A failure of `opening` is reported to each connection. */
export function listen<Request>(
  { path, descriptor, owner, idleSeconds }: Listener,
  opening: Promise<Answer<Request>>,
): void {
  opening.catch(() => {});
  let [connections, lastUsed, isBroken] = [0, performance.now(), false];
  const stop = (): void => {
    rmSync(path, { force: true });
    process.exit();
  };
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGINT']) process.on(signal, stop);
  setInterval(() => {
    if (!isAlive(owner) || (connections === 0 && performance.now() - lastUsed > idleSeconds * 1000)) stop();
  }, WATCH_MS);

  createServer(async (socket) => {
    connections++;
    const answer = opening.catch((thrown) => {
      isBroken = true;
      throw thrown;
    });
    answer.catch(() => {});
    // A task that Spark cancels just closes its connection.
    await serveConnection(socket, answer).catch(() => {});
    socket.destroy();
    lastUsed = performance.now();
    // Exits, so that the next job starts a new process and reads the config again.
    if (--connections === 0 && isBroken) stop();
  }).listen({ fd: descriptor });
}

function isAlive(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === 'EPERM';
  }
}

async function serveConnection<Request>(socket: Socket, answer: Promise<Answer<Request>>): Promise<void> {
  const take = byteReader(socket[Symbol.asyncIterator]());
  const gone = new AbortController();
  socket.once('end', () => gone.abort()).once('close', () => gone.abort());
  for (let lengths = await take(8); lengths.length === 8; lengths = await take(8)) {
    const request: Request = JSON.parse(Buffer.from(await take(Buffer.from(lengths).readUInt32LE(0))).toString());
    // Copied, since Arrow's buffers and typed arrays must be aligned.
    const bytes = new Uint8Array(await take(Buffer.from(lengths).readUInt32LE(4)));
    let reply: Reply;
    try {
      reply = await (await answer)(request, bytes, gone.signal);
    } catch (thrown) {
      reply = { json: { error: locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.') } };
    }
    const json = Buffer.from(JSON.stringify(reply.json ?? {}));
    const parts = (reply.parts ?? []).map(({ buffer, byteOffset, byteLength }) =>
      Buffer.from(buffer, byteOffset, byteLength),
    );
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    socket.write(Buffer.concat([new Uint8Array(Uint32Array.of(json.length, length).buffer), json]));
    for (const part of parts) socket.write(part);
  }
}
