import { joinBytes, type Tensor, toJson } from '@inferloom/core';
import { readBody } from '@inferloom/serving/http/body';
import { checkFitsJson, type HttpResponse, json } from '@inferloom/serving/http/response';
import { routesOf, tensorProtocol } from '@inferloom/serving/http/route';
import type { RequestContext } from '@inferloom/serving/request-context';
import type { ServerContext } from '@inferloom/serving/server-context';
import { findModel, isModelReady } from '@inferloom/serving/tensors/find';
import { infer } from '@inferloom/serving/tensors/infer';
import { datatypeOf, toRaw } from '@inferloom/serving/tensors/raw';
import { type Context, Hono } from 'hono';
import { modelMetadata, serverMetadata } from './protocol';
import { HEADER_LENGTH, type InferRequest, readRequest } from './rest-request';

/** KServe's Open Inference Protocol, over REST. */
export function kserveRoutes(server: ServerContext): Hono {
  const route = routesOf(server, tensorProtocol(server, 'kserve-rest'));
  const nameOf = (c: Context): string => c.req.param('name') as string;
  const find = (c: Context, request: RequestContext) => findModel(server, request, nameOf(c), c.req.param('version'));

  const describeServer = route('server-metadata', () => json(serverMetadata(server)));
  const describe = route('model-metadata', (c, request) => json(modelMetadata(nameOf(c), find(c, request))));
  const ready = route('model-ready', (c, request) => {
    const isReady = isModelReady(server, request, nameOf(c), c.req.param('version'));
    return json({ name: nameOf(c), ready: isReady }, isReady ? 200 : 503);
  });
  const run = route('infer', async (c, request) => {
    const { servable } = find(c, request);
    servable.pipeline.queue.checkCapacity();
    const parsed = readRequest(await readBody(c, request), c.req.header(HEADER_LENGTH), server.limits);
    const outputs = await infer(servable, request, parsed.tensors, parsed.outputs);
    const inJson = outputs.filter((_, index) => !parsed.isBinary(index));
    checkFitsJson(inJson, server.limits);
    return responseOf({ model_name: nameOf(c), model_version: String(servable.pipeline.version) }, parsed, outputs);
  });

  const app = new Hono()
    .get('/v2/health/live', (c) => c.json({ live: true }))
    .get('/v2/health/ready', (c) => c.json({ ready: server.isReady }, server.isReady ? 200 : 503))
    .get('/v2', describeServer)
    .get('/v2/', describeServer);
  for (const model of ['/v2/models/:name', '/v2/models/:name/versions/:version'])
    app.get(model, describe).get(`${model}/ready`, ready).post(`${model}/infer`, run);
  return app;
}

function responseOf(model: object, { id, isBinary }: InferRequest, tensors: [string, Tensor][]): HttpResponse {
  const parts: Uint8Array[] = [];
  const outputs = tensors.map(([name, tensor], index) => {
    const { type, shape, data } = tensor;
    const datatype = datatypeOf(type);
    if (!isBinary(index))
      return { name, datatype, shape, data: type === 'bool' ? Array.from(data as Uint8Array, Boolean) : data };
    const raw = toRaw(tensor);
    parts.push(raw);
    return { name, datatype, shape, parameters: { binary_data_size: raw.length } };
  });
  const response = Object.assign(model, { id, outputs });
  if (parts.length === 0) return json(response);

  const header = new TextEncoder().encode(toJson(response));
  const body = joinBytes([header, ...parts]);
  return { body, headers: { 'content-type': 'application/octet-stream', [HEADER_LENGTH]: String(header.length) } };
}
