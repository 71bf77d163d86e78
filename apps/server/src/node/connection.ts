import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { HttpConnection } from '@inferloom/serving/http/response';

/** One response of Node's HTTP server. */
export class NodeConnection extends HttpConnection {
  readonly #response: ServerResponse;
  readonly #socket: Socket;

  constructor(response: ServerResponse) {
    super();
    this.#response = response;
    this.#socket = response.req.socket;
  }

  get address(): string | undefined {
    return this.#socket.remoteAddress;
  }

  onClose(listener: () => void): void {
    const response = this.#response;
    if (response.closed || this.#socket.destroyed) return void listener();
    response.on('close', listener);
    if (response.socket) return;
    // A pipelined request has no socket yet, and its response gets no event when that closes.
    this.#socket.setMaxListeners(0).on('close', listener);
    response.on('close', () => this.#socket.off('close', listener));
  }

  destroy(): void {
    if (this.#socket.destroyed) return;
    // A plain close would leave the kernel holding what was written, but Node cannot reset a TLS socket.
    if ('encrypted' in this.#socket) this.#socket.destroy();
    else this.#socket.resetAndDestroy();
  }
}
