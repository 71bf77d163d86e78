// Damaged requests to the real command, which runs under the cap.
import { connect } from 'node:http2';
import { create, toBinary } from '@bufbuild/protobuf';
import { afterAll, beforeAll, beforeEach, describe, test } from 'vitest';
import { serve, TOKEN } from '../../../apps/server/test/kserve/setting';
import { encode, frame, open } from '../../../apps/server/test/kserve/wire';
import { QuestionSchema } from '../../../packages/compat/ovms/src/server/tfs/serving_pb';
import { encodeValue, WIRE_TYPE } from '../../../packages/core/src/values/wire';
import { floats, picture } from '../../oracles/vision/tools';
import { lacking, needs } from '../../support/paths';
import { cappedAt } from '../capped/process';
import { CAP_MB, fuzz, HANG_SECONDS, outcomeOfAnswer, sample, TIMEOUT } from './fuzz';

const ROW = floats([1, 3], [1, 2, 3]);
const RAW = new Uint8Array(ROW.data.buffer);
const WORD = Buffer.from('\x02\0\0\0hi');
const [OK, INVALID_ARGUMENT, NOT_FOUND, RESOURCE_EXHAUSTED] = [0, 3, 5, 8];
const input = (name, datatype, shape, more) => ({ name, datatype, shape, ...more });

describe('the server', TIMEOUT, () => {
  let server: Awaited<ReturnType<typeof serve>>;
  let session: ReturnType<typeof connect>;
  beforeEach((context) => needs(context, 'slow'));
  beforeAll(async () => {
    if (lacking('slow')) return;
    server = await serve(['tiny', 'echo'], [], cappedAt(CAP_MB));
    session = connect(`http://${server.grpc}`).on('error', () => {});
  });
  afterAll(async () => {
    session?.destroy();
    await server?.end();
  });
  const died = (thrown) => ({ fault: `${thrown} ${server.stderr()}` });

  const send = (path, body, headers) =>
    fetch(server.url + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', ...headers },
      body,
      signal: AbortSignal.timeout(HANG_SECONDS * 1000),
    });

  /** A second file is the binary data of KServe. */
  function post(files, path, headers = {}) {
    const parts = Object.values<Uint8Array>(files);
    const length = parts.length > 1 && { 'inference-header-content-length': String(parts[0].length) };
    return send(path, Buffer.concat(parts), { ...headers, ...length })
      .then(async (response) => outcomeOfAnswer({ status: response.status, text: await response.text() }))
      .catch(died);
  }

  function grpc(files, headers) {
    const { stream, answer } = open(session, headers);
    stream.end(frame(files['message.pb']));
    const isRefusal = (code) => [INVALID_ARGUMENT, NOT_FOUND, RESOURCE_EXHAUSTED].includes(code);
    const outcomeOf = ({ code, message }) => (isRefusal(code) ? { error: { code, message } } : { fault: message });
    return answer.then((end) => (end.code === OK ? {} : outcomeOf(end)), died);
  }

  test('native', () => {
    const tensor = { type: 'int64', shape: [2], data: ['9007199254740993', 1] };
    const values = { number: 1, text: 'a', flag: true, vector: [1, 2], json: { a: [1] } };
    const [image, wire] = [picture([[1, 2]]), { 'content-type': WIRE_TYPE }];
    const samples = [
      sample({ 'body.json': { x: [[1, 2, 3]], int64: tensor } }, '/pipelines/tiny/run'),
      sample({ 'body.json': { ...values, tensor } }, '/pipelines/echo/run'),
      sample({ 'body.wire': encodeValue({ x: ROW }) }, '/pipelines/tiny/run', wire),
      sample({ 'body.wire': encodeValue({ ...values, tensor: ROW, images: [image] }) }, '/pipelines/echo/run', wire),
    ];
    return fuzz('native requests', 600, samples, post);
  });

  test('offload', async () => {
    const work = { use: 'model.run', with: { model: 'model 1' }, in: { x: 'input 1' } };
    const offer = { pipeline: 'tiny', parts: [{ step: 'doubled', work, models: ['affine'], hashes: [[]] }] };
    const { parts } = await (await send('/offload', JSON.stringify(offer))).json();
    const samples = [
      sample({ 'offer.json': offer }, '/offload'),
      sample({ 'items.wire': encodeValue([[ROW], [ROW]]) }, `/offload/${parts[0].id}`),
    ];
    await fuzz('offload', 500, samples, post);
  });

  test('KServe over REST', () => {
    const outputs = [{ name: 'tensor', parameters: { binary_data: true } }];
    const binary = [
      input('tensor', 'FP32', [1, 3], { parameters: { binary_data_size: 12 } }),
      input('text', 'BYTES', [1], { parameters: { binary_data_size: 6 } }),
    ];
    const pixels = input('image', 'UINT8', [1, 1, 3], { data: [1, 2, 3] });
    const samples = [
      sample(
        { 'a.json': { inputs: [input('x', 'FP32', [1, 3], { data: [[1, 2, 3]] })] } },
        '/v2/models/tiny.affine/infer',
      ),
      sample({ 'a.json': { id: 'a', inputs: [pixels], outputs: [{ name: 'image' }] } }, '/v2/models/echo/infer'),
      sample({ 'a.json': { inputs: binary, outputs }, data: Buffer.concat([RAW, WORD]) }, '/v2/models/echo/infer'),
    ];
    return fuzz('KServe over REST', 600, samples, post);
  });

  test('TensorFlow Serving over REST', () => {
    const bodies = [{ instances: [[1, 2, 3]] }, { instances: [{ x: [1, 2, 3] }] }, { inputs: { x: [[1, 2, 3]] } }];
    const samples = bodies.map((body) => sample({ 'body.json': body }, '/v1/models/tiny.affine:predict'));
    return fuzz('TensorFlow Serving over REST', 300, samples, post);
  });

  test('gRPC', () => {
    const typed = [input('x', 'FP32', [1n, 3n], { contents: { floats: [1, 2, 3] } })];
    const raw = [input('tensor', 'FP32', [1n, 3n]), input('text', 'BYTES', [1n])];
    const shape = { sides: [{ size: 1n }, { size: 3n }] };
    const predict = (x) =>
      toBinary(QuestionSchema, create(QuestionSchema, { model: { name: 'tiny.affine' }, inputs: { x } }));
    const tfs = { ':path': '/tensorflow.serving.PredictionService/Predict' };
    const samples = [
      sample({ 'message.pb': encode({ modelName: 'tiny.affine', inputs: typed }) }),
      sample({ 'message.pb': encode({ modelName: 'echo', inputs: raw, rawInputContents: [RAW, WORD] }) }),
      sample({ 'message.pb': predict({ dtype: 1, shape, content: RAW }) }, tfs),
      sample({ 'message.pb': predict({ dtype: 1, shape, floats: [1, 2, 3] }) }, tfs),
    ];
    return fuzz('gRPC', 1000, samples, grpc);
  });
});
