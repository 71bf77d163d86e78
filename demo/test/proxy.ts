import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** Stands before the demo, to count what it is sent and to make it fail. Playwright's routes would turn the cache off. */
export async function startProxy(target: string) {
  const server = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (proxy.refuses?.test(url)) return incoming.socket.destroy();
    if (proxy.holds?.test(url)) return;
    incoming.on('data', ({ length }) => (proxy.receivedBytes += length));
    const forwarded = request(new URL(url, target), { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    address: `http://127.0.0.1:${server.address().port}/`,
    receivedBytes: 0,
    /** Paths that get no answer, and paths whose connection is cut. */
    holds: undefined as RegExp | undefined,
    refuses: undefined as RegExp | undefined,
    stop: () => server.close().closeAllConnections(),
  };
  return proxy;
}
