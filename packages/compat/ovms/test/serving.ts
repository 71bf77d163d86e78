import { createClient } from '@connectrpc/connect';
import { createGrpcTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { GRPCInferenceService } from '../../../../apps/server/src/kserve/inference_pb';
import { ROOT } from '../../../../test/support/paths';
import { startServer } from '../../../../test/support/serve';
import { ModelService, PredictionService } from '../src/server/tfs/serving_pb';

export const PORTS = ['--port', 'any', '--rest_port', 'any'];

const bytesOf = ({ data }) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
const fromBytes = (shape, bytes) => ({
  type: 'float32',
  shape: shape.map(Number),
  data: new Float32Array(new Uint8Array(bytes).buffer),
});
const mapValues = (record, map) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

export function nested({ shape: [length, ...rest], data }) {
  if (length === undefined) return data[0];
  const size = data.length / length;
  return Array.from({ length }, (_, i) => nested({ shape: rest, data: data.subarray(i * size, (i + 1) * size) }));
}

/** The real command, with clients. Those of gRPC share the server's schemas, which Go and Python check apart. */
export async function startOvms(args: string[], { command = 'ovms', ...options } = {}) {
  const ports = command === 'ovms' ? PORTS : ['--grpc-port', '0'];
  const server = await startServer([...ports, '--backend', 'cpu', ...args], { command, cwd: ROOT, ...options });
  const sessionManager = new Http2SessionManager(`http://${server.grpc}`);
  const transport = createGrpcTransport({ baseUrl: `http://${server.grpc}`, sessionManager });
  const [kserve, tfs, models] = [GRPCInferenceService, PredictionService, ModelService].map((service) =>
    createClient(service, transport),
  );

  async function ask(path: string, body?, init = {}) {
    const text = body?.constructor === Object ? JSON.stringify(body) : body;
    const response = await fetch(server.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      body: text,
      ...init,
    });
    const answer = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: isJson ? JSON.parse(answer) : answer };
  }
  async function succeed(path, request) {
    const { status, body } = await ask(path, request);
    if (status !== 200) throw Object.assign(new Error(body.error), { status });
    return body;
  }

  /** Each takes float32 tensors, or lists of files, and gives float32 tensors. */
  const protocols = {
    async kserveRest(name, tensors) {
      const inputs = Object.entries(tensors).map(([name, value]) =>
        Array.isArray(value)
          ? { name, datatype: 'BYTES', shape: [value.length], data: value.map((file) => file.toString('base64')) }
          : { name, datatype: 'FP32', shape: value.shape, data: [...value.data] },
      );
      const { outputs } = await succeed(`/v2/models/${name}/infer`, { inputs });
      return Object.fromEntries(
        outputs.map(({ name, shape, data }) => [name, { type: 'float32', shape, data: Float32Array.from(data) }]),
      );
    },
    async kserveGrpc(modelName, tensors) {
      const inputs = Object.entries(tensors).map(([name, value]) =>
        Array.isArray(value)
          ? { name, datatype: 'BYTES', shape: [BigInt(value.length)], contents: { strings: value } }
          : { name, datatype: 'FP32', shape: value.shape.map(BigInt), contents: { floats: [...value.data] } },
      );
      const { outputs, rawOutputContents } = await kserve.modelInfer({ modelName, inputs });
      return Object.fromEntries(outputs.map(({ name, shape }, i) => [name, fromBytes(shape, rawOutputContents[i])]));
    },
    async tfsGrpc(name, tensors) {
      const shapeOf = (sides) => ({ sides: sides.map((size) => ({ size: BigInt(size) })) });
      const inputs = mapValues(tensors, (value) =>
        Array.isArray(value)
          ? { dtype: 7, shape: shapeOf([value.length]), strings: value }
          : { dtype: 1, shape: shapeOf(value.shape), content: bytesOf(value) },
      );
      const { outputs } = await tfs.predict({ model: { name }, inputs });
      return mapValues(outputs, ({ shape, content }) =>
        fromBytes(
          shape.sides.map(({ size }) => size),
          content,
        ),
      );
    },
  };

  /** Nested lists do not show the shape of an empty tensor, so this gives them as they are. */
  async function tfsRest(name, tensors) {
    const inputs = mapValues(tensors, (value) =>
      Array.isArray(value) ? value.map((file) => ({ b64: file.toString('base64') })) : nested(value),
    );
    return (await succeed(`/v1/models/${name}:predict`, { inputs })).outputs;
  }

  return {
    ...{ ...server, ask, kserve, tfs, models, protocols, tfsRest },
    /** Expects these outputs on all four protocols. */
    async expectEverywhere(expect, name, inputs, outputs) {
      for (const [protocol, run] of Object.entries(protocols))
        expect(await run(name, inputs), protocol).toEqual(outputs);
      const lists = mapValues(outputs, nested);
      expect(await tfsRest(name, inputs)).toEqual(Object.keys(lists).length > 1 ? lists : Object.values(lists)[0]);
    },
    /** `{ NAME: { VERSION: STATE } }` */
    async states() {
      return mapValues((await ask('/v1/config')).body, ({ model_version_status: all }) =>
        Object.fromEntries(all.map(({ version, state }) => [version, state])),
      );
    },
    end() {
      sessionManager.abort();
      return server.stop();
    },
  };
}

/** Starts one that ends with the test. */
export async function startFor(context, ...args: Parameters<typeof startOvms>) {
  const server = await startOvms(...args);
  context.onTestFinished(() => server.end());
  return server;
}
