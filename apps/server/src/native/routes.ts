import { failure, isRecord } from '@inferloom/core';
import { encodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
import { identifyByPicture } from '@inferloom/faces/server/identify';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import { type Context, Hono } from 'hono';
import type { Desk } from '@inferloom/serving/server-context';
import type { Exchange } from '@inferloom/serving/request-context';
import { checkFitsJson } from '@inferloom/serving/http/json-size';
import { readBody, readJson } from '@inferloom/serving/http/body';
import { json, NATIVE, routesOf } from '@inferloom/serving/http/route';
import type { Served } from '@inferloom/serving/pipeline';
import { readInputs } from './inputs';
import { openApiOf } from './openapi';

function summarise({ name, version, description: { inputs, outputs, backend }, deployment }: Served): object {
  const { offloadOnly = false, share = false } = deployment;
  return {
    name,
    version,
    inputs,
    outputs,
    backend: { name: backend.name, reason: backend.reason },
    offloadOnly,
    shared: share,
  };
}

function describe(served: Served): object {
  const { backend, tensors, models, parts } = served.description;
  const described = Object.values(models).map(({ name, inputs, outputs, fingerprint: { hashes, bytes } }) => [
    name,
    { inputs, outputs, sha256: hashes[0], bytes, backend: backend.models[name] },
  ]);
  const steps = parts.map(({ step }) => step);
  return {
    ...summarise(served),
    tensors,
    models: Object.fromEntries(described),
    offloadable: steps,
    ...served.pool.load,
  };
}

/** Our own HTTP API. */
export function nativeRoutes(desk: Desk): Hono {
  const { registry, limits } = desk;
  const route = routesOf(desk, NATIVE);
  const aim = (c: Context, exchange: Exchange): Served => exchange.aim(registry.find(c.req.param('name') as string));
  const handoutOf = ({ name, handout }: Served): NonNullable<Served['handout']> => {
    if (handout) return handout;
    throw failure('not-found', `The config and models of "${name}" are not handed out.`, 'Serve it with --share.');
  };

  const run = route('run', async (c, exchange) => {
    const { pool, description } = aim(c, exchange);
    pool.checkRoom();
    const body = await readBody(c.req.raw, exchange);
    const outputs = await exchange.run(
      await readInputs(body, c.req.header('content-type') ?? '', description.inputs, limits),
    );
    const result = { outputs, ms: Math.round(exchange.elapsedMs * 10) / 10 };
    if (c.req.header('accept')?.includes(WIRE_TYPE))
      return { body: encodeValue(result), headers: { 'content-type': WIRE_TYPE } };
    checkFitsJson(outputs, limits);
    return json(result);
  });

  const modelFile = route('model-file', (c, exchange) => {
    const { files } = handoutOf(aim(c, exchange));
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

  const identify = route('identify', async (c, exchange) => {
    const { gallery } = desk;
    if (!gallery) throw failure('not-found', 'The server has no gallery.', 'Serve it with --gallery FILE.');
    const body = readJson(await readBody(c.req.raw, exchange), limits);
    const faces = isRecord(body) ? body.faces : undefined;
    if (!Array.isArray(faces))
      throw failure('invalid-input', 'The body has no faces.', 'Send { faces: [{ embedding, space }] }.');
    if (faces.length > limits.maxItems) throw overLimit(`There are over ${limits.maxItems} faces.`, '--max-items');
    return json({ matches: identifyByPicture(gallery, faces) });
  });

  return new Hono()
    .post('/pipelines/:name/run', run)
    .get(
      '/pipelines',
      route('list', () => json({ pipelines: registry.list().map(summarise), limits })),
    )
    .get(
      '/pipelines/:name',
      route('describe', (c, exchange) => json(describe(aim(c, exchange)))),
    )
    .get(
      '/pipelines/:name/config.json',
      route('config', (c, exchange) => json(handoutOf(aim(c, exchange)).config)),
    )
    .get('/pipelines/:name/models/:file{.+}', modelFile)
    .post('/gallery/identify', identify)
    .get(
      '/openapi.json',
      route('openapi', () => json(openApiOf(desk))),
    );
}
