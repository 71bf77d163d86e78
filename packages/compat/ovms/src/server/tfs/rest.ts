import { failure, type Port } from '@inferloom/core';
import { readBody, readJson } from '@inferloom/serving/http/body';
import { checkFitsJson, json } from '@inferloom/serving/http/response';
import { routesOf, tensorProtocol } from '@inferloom/serving/http/route';
import type { ServerContext, ServerPack } from '@inferloom/serving/server-context';
import { findModel } from '@inferloom/serving/tensors/find';
import { infer } from '@inferloom/serving/tensors/infer';
import type { Servable } from '@inferloom/serving/tensors/servable';
import { type Context, Hono } from 'hono';
import { statesOf } from '../states';
import { byName, DTYPES, describeStates, SIGNATURES_TYPE } from './protocol';
import { readRequest } from './rest-request';
import { inColumns, inRows } from './rest-response';

/** A label is ignored, as OVMS does. */
const ADDRESS = /^(.+?)(?:\/versions\/([^/:]+)|\/labels\/[^/:]+)?(\/metadata|:predict|:classify|:regress)?$/s;

function addressOf(c: Context): { name: string; version?: string; verb?: string } {
  const [, name = '', version, verb] = ADDRESS.exec(c.req.param('address') as string) ?? [];
  return { name, version, verb };
}

/** TensorFlow Serving's API, over REST. */
export const tfsServer: ServerPack = { create: (server) => ({ routes: tfsRoutes(server) }) };

function tfsRoutes(server: ServerContext): Hono {
  const route = routesOf(server, tensorProtocol(server, 'tfs-rest'));
  const status = route('model-status', (c, request) => {
    const { name, version } = addressOf(c);
    return json(describeStates(statesOf(server, request, name, version)));
  });
  const metadata = route('model-metadata', (c, request) => {
    const { name, version } = addressOf(c);
    return json(metadataOf(name, findModel(server, request, name, version).servable));
  });
  const predict = route('predict', async (c, request) => {
    const { name, version, verb } = addressOf(c);
    if (verb !== ':predict') throw failure('not-found', `There is no "${verb}" here.`, 'Use ":predict".');
    const { servable } = findModel(server, request, name, version);
    servable.pipeline.queue.checkCapacity();
    const body = readJson(await readBody(c, request), server.limits);
    const { tensors, isInRows } = readRequest(body, servable.inputs);
    const outputs = await infer(servable, request, tensors);
    checkFitsJson(outputs, server.limits);
    return { body: (isInRows ? inRows : inColumns)(outputs), headers: { 'content-type': 'application/json' } };
  });

  return new Hono()
    .get('/v1/models/:address{.+}', (c, next) => {
      const { verb } = addressOf(c);
      return verb === undefined ? status(c, next) : verb === '/metadata' ? metadata(c, next) : next();
    })
    .post('/v1/models/:address{.+}', (c, next) => (addressOf(c).verb?.startsWith(':') ? predict(c, next) : next()));
}

/** Protobuf's JSON form, with every default written out and 64-bit numbers as strings. */
function metadataOf(name: string, { pipeline, inputs, outputs }: Servable): object {
  const describe = (port: Port): object => ({
    dtype: DTYPES[port.type].name,
    tensorShape: {
      dim: (port.shape ?? []).map((side) => ({ size: String(side ?? -1), name: '' })),
      unknownRank: !port.shape,
    },
    name: port.name,
  });
  const ports = { inputs: byName(inputs, describe), outputs: byName(outputs, describe) };
  const signature = { ...ports, methodName: '', defaults: {} };
  return {
    modelSpec: { name, signatureName: '', version: String(pipeline.version) },
    metadata: { signature_def: { '@type': SIGNATURES_TYPE, signatureDef: { serving_default: signature } } },
  };
}
