// A user's own Hono app, on Deno or Bun, with the server under /ml. It prints its port.
import { Hono } from 'hono';
import { faces } from 'inferloom/faces';
import { createServer } from 'inferloom/server';
import { runtime } from 'inferloom/server/node';

const pipelines = [{ config: faces(JSON.parse(process.env.FACE_MODELS)), workers: 2 }];
const server = createServer({ runtime, pipelines, tokens: ['secret'] });
await server.ready;

const app = new Hono()
  .use((c, next) => {
    c.header('x-shop', 'open');
    return next();
  })
  .get('/', (c) => c.text('The shop'))
  .route('/ml', server.app);

const address = { hostname: '127.0.0.1', port: 0 };
const host =
  globalThis.Deno?.serve({ ...address, onListen() {} }, app.fetch) ??
  globalThis.Bun.serve({ ...address, fetch: app.fetch });
console.log(host.port ?? host.addr.port);

process.once('SIGTERM', async () => {
  await server.close();
  await (host.shutdown?.() ?? host.stop());
});
