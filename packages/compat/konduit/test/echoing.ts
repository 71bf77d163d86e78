import { createContext } from '../../../../apps/server/src/server';
import { LogTail } from '../src/server/first/logs';
import { firstRoutes } from '../src/server/first/routes';
import { toPng } from '../src/server/node/extension';
import { secondRoutes } from '../src/server/second/routes';

const echo = (inputs) => ({ '@response': { values: inputs['@request'].values } });

/** Konduit's routes over a pipeline that gives back what it gets, or over `run`. */
export async function echoing(changes, limits = {}, run = echo) {
  const description = { inputs: { '@request': 'json' }, notices: [], models: {}, backend: { name: 'none' } };
  const answer = async (name, inputs) => (name === 'describe' ? description : { outputs: await run(inputs) });
  const worker = { isOpen: true, call: (...call) => ({ reply: answer(...call), cancel() {} }) };
  const runtime = { cores: 1, memoryBytes: 1e9, start: async () => ({ worker }) };
  const server = createContext({ runtime, pipelines: [], limits });
  const { app } = server;
  await server.registry.deploy([{ config: {} }]);
  const config = {
    ...{ generation: 1, outputFormat: 'JSON', inputNames: ['in'], outputNames: ['out'] },
    ...{ inputColumns: [], outputColumns: [], ...changes },
  };
  const meters = { during: (_, work) => work, result() {} };
  const konduit = { server, toPng, current: () => ({ pipeline: server.registry.current[0], config, meters }) };
  app.route('/', config.generation === 1 ? firstRoutes(konduit, new LogTail()) : secondRoutes(konduit));
  return async (path, body, headers = {}) => {
    const isJson = Array.isArray(body) || body.constructor === Object;
    const response = await app.request(path, {
      method: 'POST',
      body: isJson ? JSON.stringify(body) : body,
      headers: { ...((isJson || typeof body === 'string') && { 'content-type': 'application/json' }), ...headers },
    });
    const bytes = new Uint8Array(await response.arrayBuffer());
    const text = new TextDecoder().decode(bytes);
    const json = response.headers.get('content-type') === 'application/json' ? JSON.parse(text) : undefined;
    return { status: response.status, bytes, text, json };
  };
}

export function formOf(parts) {
  const form = new FormData();
  for (const [name, part] of parts) form.append(name, typeof part === 'string' ? part : new Blob([part]));
  return form;
}

export const EVERY_FORM = `{"whole":2,"real":2.0,"long":9007199254740993,"text":"a: 2.0","flag":true,"reals":[1.0,2.0],"wholes":[1,2],"bytes":{"@BytesBase64":"AQL/"},"array":{"@NDArrayType":"INT16","@NDArrayShape":[2],"@NDArrayDataBase64":"AQD//w=="},"box":{"@x1":0.0,"@x2":1.0,"@y1":0.25,"@y2":0.5,"label":"cat"},"points":[{"@Coords":[1.0,2.0],"probability":0.5}],"inner":{"a":1.0},"@Metadata":{"id":"7"}}`;
