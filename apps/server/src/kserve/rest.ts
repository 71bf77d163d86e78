import type { Tensor } from '@inferloom/core';
import { toJson } from '@inferloom/core/values/json';
import { type Context, Hono } from 'hono';
import type { Desk } from '@inferloom/serving/server-context';
import type { Exchange } from '@inferloom/serving/request-context';
import { checkFitsJson } from '@inferloom/serving/http/json-size';
import { readBody } from '@inferloom/serving/http/body';
import { type Answer, json, routesOf } from '@inferloom/serving/http/route';
import { infer } from '@inferloom/serving/tensors/infer';
import { tensorProtocol } from '@inferloom/serving/tensors/protocol';
import { toRaw } from '@inferloom/serving/tensors/raw';
import { findServable, isAvailable } from '@inferloom/serving/tensors/servable';
import { DATATYPES, modelMetadata, serverMetadata } from './protocol';
import { HEADER_LENGTH, type InferRequest, readRequest } from './rest-request';

/** KServe's Open Inference Protocol, over REST. */
export function kserveRoutes(desk: Desk): Hono {
  const route = routesOf(desk, tensorProtocol(desk, 'kserve-rest'));
  const nameOf = (c: Context): string => c.req.param('name') as string;
  const find = (c: Context, exchange: Exchange): ReturnType<typeof findServable> =>
    findServable(desk, exchange, nameOf(c), c.req.param('version'));

  const describeServer = route('server-metadata', () => json(serverMetadata(desk)));
  const describe = route('model-metadata', (c, exchange) => json(modelMetadata(nameOf(c), find(c, exchange))));
  const ready = route('model-ready', (c, exchange) => {
    const isReady = isAvailable(desk, exchange, nameOf(c), c.req.param('version'));
    return json({ name: nameOf(c), ready: isReady }, isReady ? 200 : 503);
  });
  const run = route('infer', async (c, exchange) => {
    const { servable } = find(c, exchange);
    servable.served.pool.checkRoom();
    const request = readRequest(await readBody(c.req.raw, exchange), c.req.header(HEADER_LENGTH), desk.limits);
    const outputs = await infer(servable, exchange, desk.limits, request.offers, request.outputs);
    checkFitsJson(
      outputs.filter((_, index) => !request.isBinary(index)),
      desk.limits,
    );
    return answer({ model_name: nameOf(c), model_version: String(servable.served.version) }, request, outputs);
  });

  const app = new Hono()
    .get('/v2/health/live', (c) => c.json({ live: true }))
    .get('/v2/health/ready', (c) => c.json({ ready: desk.isReady }, desk.isReady ? 200 : 503))
    .get('/v2', describeServer)
    .get('/v2/', describeServer);
  for (const model of ['/v2/models/:name', '/v2/models/:name/versions/:version'])
    app.get(model, describe).get(`${model}/ready`, ready).post(`${model}/infer`, run);
  return app;
}

function answer(model: object, { id, isBinary }: InferRequest, tensors: [string, Tensor][]): Answer {
  const parts: Uint8Array[] = [];
  const outputs = tensors.map(([name, tensor], index) => {
    const { type, shape, data } = tensor;
    const datatype = DATATYPES[type];
    if (!isBinary(index))
      return { name, datatype, shape, data: type === 'bool' ? Array.from(data as Uint8Array, Boolean) : data };
    const raw = toRaw(tensor);
    parts.push(raw);
    return { name, datatype, shape, parameters: { binary_data_size: raw.length } };
  });
  const response = Object.assign(model, { id, outputs });
  if (parts.length === 0) return json(response);

  const header = new TextEncoder().encode(toJson(response));
  const body = new Uint8Array(parts.reduce((sum, { length }) => sum + length, header.length));
  let offset = 0;
  for (const part of [header, ...parts]) {
    body.set(part, offset);
    offset += part.length;
  }
  return { body, headers: { 'content-type': 'application/octet-stream', [HEADER_LENGTH]: String(header.length) } };
}
