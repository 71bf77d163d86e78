import { once } from 'node:events';
import { createServer } from 'node:http';

/** A loopback server. `routes` maps a raw path to a body or a handler, and may be changed between requests. */
export async function startServer(routes = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    const route = routes[request.url.split('?')[0]];
    if (typeof route === 'function') return route(response);
    response.statusCode = route === undefined ? 404 : 200;
    response.end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, routes, requests, close };
}
