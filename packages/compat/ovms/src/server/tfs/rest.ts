import { failure, type TensorSpec } from '@inferloom/core';
import type { Desk } from '@inferloom/serving/server-context';
import { checkFitsJson } from '@inferloom/serving/http/json-size';
import { readBody, readJson } from '@inferloom/serving/http/body';
import { json, routesOf } from '@inferloom/serving/http/route';
import { infer } from '@inferloom/serving/tensors/infer';
import { tensorProtocol } from '@inferloom/serving/tensors/protocol';
import { findServable, type Servable, statesOf } from '@inferloom/serving/tensors/servable';
import { type Context, Hono } from 'hono';
import { byName, DTYPES, describeStates, SIGNATURES_TYPE } from './protocol';
import { inColumns, inRows } from './rest-response';
import { readRequest } from './rest-request';

/** A label is passed over, as OVMS does. */
const ADDRESS = /^(.+?)(?:\/versions\/([^/:]+)|\/labels\/[^/:]+)?(\/metadata|:predict|:classify|:regress)?$/s;

function addressOf(c: Context): { name: string; version?: string; verb?: string } {
  const [, name = '', version, verb] = ADDRESS.exec(c.req.param('address') as string) ?? [];
  return { name, version, verb };
}

/** TensorFlow Serving's API, over REST. */
export function tfsRoutes(desk: Desk): Hono {
  const route = routesOf(desk, tensorProtocol(desk, 'tfs-rest'));
  const status = route('model-status', (c, exchange) => {
    const { name, version } = addressOf(c);
    return json(describeStates(statesOf(desk, exchange, name, version)));
  });
  const metadata = route('model-metadata', (c, exchange) => {
    const { name, version } = addressOf(c);
    return json(metadataOf(name, findServable(desk, exchange, name, version).servable));
  });
  const predict = route('predict', async (c, exchange) => {
    const { name, version, verb } = addressOf(c);
    if (verb !== ':predict') throw failure('not-found', `There is no "${verb}" here.`, 'Use ":predict".');
    const { servable } = findServable(desk, exchange, name, version);
    servable.served.pool.checkRoom();
    const body = readJson(await readBody(c.req.raw, exchange), desk.limits);
    const { offers, isInRows } = readRequest(body, servable.inputs);
    const outputs = await infer(servable, exchange, desk.limits, offers);
    checkFitsJson(outputs, desk.limits);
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
function metadataOf(name: string, { served, inputs, outputs }: Servable): object {
  const describe = (port: TensorSpec & { name: string }): object => ({
    dtype: DTYPES[port.type].name,
    tensorShape: {
      dim: (port.shape ?? []).map((side) => ({ size: String(side ?? -1), name: '' })),
      unknownRank: !port.shape,
    },
    name: port.name,
  });
  const signature = {
    inputs: byName(inputs, describe),
    outputs: byName(outputs, describe),
    methodName: '',
    defaults: {},
  };
  return {
    modelSpec: { name, signatureName: '', version: String(served.version) },
    metadata: { signature_def: { '@type': SIGNATURES_TYPE, signatureDef: { serving_default: signature } } },
  };
}
