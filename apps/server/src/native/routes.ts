import { failure } from '@inferloom/core';
import { encodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
import type { SharedFiles } from '@inferloom/runtime/hosting/protocol';
import type { RequestContext, ServedPipeline, ServerContext } from '@inferloom/serving';
import { checkFitsJson, json, readBody, readInputs, routesOf } from '@inferloom/serving';
import { type Context, Hono } from 'hono';
import { openApiOf } from './openapi';

function summarise({ name, version, description: { inputs, outputs, backend }, deployment }: ServedPipeline): object {
  const { offloadOnly = false, share: shared = false } = deployment;
  const chosen = { name: backend.name, reason: backend.reason };
  return { name, version, inputs, outputs, backend: chosen, offloadOnly, shared };
}

function describe(pipeline: ServedPipeline): object {
  const { backend, tensors, models, parts } = pipeline.description;
  const described = Object.values(models).map(({ name, inputs, outputs, fingerprint: { hashes, bytes } }) => [
    name,
    { inputs, outputs, sha256: hashes[0], bytes, backend: backend.models[name] },
  ]);
  const offloadable = parts.map(({ step }) => step);
  const { load } = pipeline.queue;
  return { ...summarise(pipeline), tensors, models: Object.fromEntries(described), offloadable, ...load };
}

/** The native HTTP API. */
export function nativeRoutes(server: ServerContext): Hono {
  const { registry, limits } = server;
  const route = routesOf(server);
  const select = (c: Context, request: RequestContext): ServedPipeline =>
    request.select(registry.find(c.req.param('name') as string));
  const sharedFilesOf = ({ name, shared }: ServedPipeline): SharedFiles => {
    if (shared) return shared;
    throw failure('not-found', `The config and models of "${name}" are not handed out.`, 'Serve it with --share.');
  };

  const run = route('run', async (c, request) => {
    const { queue, description } = select(c, request);
    queue.checkCapacity();
    const body = await readBody(c, request);
    const outputs = await request.run(
      await readInputs(body, c.req.header('content-type') ?? '', description.inputs, limits),
    );
    const result = { outputs, ms: Math.round(request.elapsedMs * 10) / 10 };
    if (c.req.header('accept')?.includes(WIRE_TYPE))
      return { body: encodeValue(result), headers: { 'content-type': WIRE_TYPE } };
    checkFitsJson(outputs, limits);
    return json(result);
  });

  const modelFile = route('model-file', (c, request) => {
    const { files } = sharedFilesOf(select(c, request));
    const path = `models/${c.req.param('file')}`;
    if (!Object.hasOwn(files, path))
      throw failure('not-found', 'The pipeline has no such file.', 'Get its config again.');
    // The folder is named after its content.
    const headers = {
      'content-type': 'application/octet-stream',
      'cache-control': 'private, max-age=31536000, immutable',
    };
    return { body: files[path] as Uint8Array, headers, isShared: true };
  });

  const list = route('list', () => json({ pipelines: registry.list().map(summarise), limits }));
  const describeOne = route('describe', (c, request) => json(describe(select(c, request))));
  const config = route('config', (c, request) => json(sharedFilesOf(select(c, request)).config));
  const openApi = route('openapi', () => json(openApiOf(server)));

  return new Hono()
    .post('/pipelines/:name/run', run)
    .get('/pipelines', list)
    .get('/pipelines/:name', describeOne)
    .get('/pipelines/:name/config.json', config)
    .get('/pipelines/:name/models/:file{.+}', modelFile)
    .get('/openapi.json', openApi);
}
