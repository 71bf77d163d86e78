import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { ISOLATION } from '../../support/server';

const STRICT_CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; img-src data:";

/** Stands before an example's own server, as a site's proxy would: it decides on isolation, and adds a strict CSP. */
export async function startFront(port: number, { isolated }) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const { url: path, method, headers } = request;
    requests.push(path);
    const onward = forward({ host: '127.0.0.1', port, path, method, headers }, (answer) => {
      response.setHeader('Content-Security-Policy', STRICT_CSP);
      for (const [name, value] of Object.entries(answer.headers)) response.setHeader(name, value);
      for (const [name, value] of Object.entries(ISOLATION)) {
        if (isolated) response.setHeader(name, value);
        else response.removeHeader(name);
      }
      pipeline(answer, response.writeHead(answer.statusCode), () => {});
    });
    pipeline(request, onward, (error) => error && response.destroy());
  });
  // Development servers keep a WebSocket.
  server.on('upgrade', ({ url, headers }, socket) => {
    const onward = connect(port, '127.0.0.1');
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    pipeline(socket, onward, socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
