import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { HttpConnection } from '@inferloom/serving/http/connection';

/** The listeners of pipelined requests, whose responses get no event from Node when the socket closes. */
const pipelined = new WeakMap<Socket, Set<() => void>>();

function listenersOn(socket: Socket): Set<() => void> {
  const known = pipelined.get(socket);
  if (known) return known;
  const listeners = new Set<() => void>();
  pipelined.set(socket, listeners);
  socket.once('close', () => {
    for (const listener of listeners) listener();
  });
  return listeners;
}

/** One response of Node's HTTP server. */
export class NodeConnection extends HttpConnection {
  readonly #response: ServerResponse;
  readonly #socket: Socket;

  constructor(response: ServerResponse) {
    super();
    this.#response = response;
    this.#socket = response.req.socket;
  }

  onClose(listener: () => void): void {
    const response = this.#response;
    if (response.closed || this.#socket.destroyed) return void listener();
    response.on('close', listener);
    if (response.socket) return;
    const listeners = listenersOn(this.#socket).add(listener);
    response.on('close', () => listeners.delete(listener));
  }

  destroy(): void {
    // A plain close would leave the kernel holding what was written.
    if (!this.#socket.destroyed) this.#socket.resetAndDestroy();
  }
}
