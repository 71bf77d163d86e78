// How long an HTTP/1.1 connection waits for its client after a response.
import type { IncomingMessage, ServerResponse } from 'node:http';

/** Once a response is written, the client has this long to read it, and to send the rest of a body that was refused. */
export function limitWait(response: ServerResponse, ms: number): void {
  const { req: request } = response;
  const { socket } = request;
  if (!response.writableFinished) response.setTimeout(ms);
  if (request.complete || socket.destroyed) return;
  const timer = setTimeout(() => socket.destroy(), ms);
  const stop = (): void => {
    clearTimeout(timer);
    socket.off('close', stop);
  };
  request.once('end', stop);
  // Each of any number of pipelined requests may be waiting.
  socket.setMaxListeners(0).once('close', stop);
}

/**
 * Node closes a connection that is not kept as soon as it has answered. The rest of a refused body would then reset it,
 * and the client would lose the response.
 */
export function closeAfterBody(request: IncomingMessage): void {
  const { socket } = request;
  const close = socket.destroySoon.bind(socket);
  socket.destroySoon = () => {
    if (request.complete) return close();
    socket.end();
    request.once('end', close);
  };
}
