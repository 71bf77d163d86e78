import { resolve } from 'node:path';
import { EMBEDDING_PATH, isRemote } from './local-models.js';

/** A Vite plugin that runs the embedder for the page, as `inferloom serve -c faces --offload-only` would. */
export async function embeddingServer({ models, mirror }, cwd) {
  // These may not have been built or installed until now.
  const [{ getRequestListener }, { faces }, { createServer }, { runtime }] = await Promise.all([
    import('@hono/node-server'),
    import('inferloom/faces'),
    import('inferloom/server'),
    import('inferloom/server/node'),
  ]);
  const locate = (source) => (source === undefined || isRemote(source) ? source : resolve(cwd, source));
  const options = {
    models: Object.fromEntries(
      models.filter(([name]) => name in faces().models).map(([name, source]) => [name, locate(source)]),
    ),
    mirror: locate(mirror),
  };
  const pipeline = { config: faces({ embedOn: 'server' }), options, offloadOnly: true, workers: 1 };
  const server = createServer({ runtime, pipelines: [pipeline] });
  const settled = server.ready.catch((error) => console.error(`The embedder runs only in the page. ${error.message}`));
  const listener = getRequestListener(server.app.fetch, { overrideGlobalObjects: false });
  const answer = (request, response) => void settled.then(() => listener(request, response));
  return {
    name: 'embedding-server',
    configurePreviewServer: ({ middlewares }) => void middlewares.use(`/${EMBEDDING_PATH}`, answer),
  };
}
