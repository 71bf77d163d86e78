import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Code } from '@connectrpc/connect';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { floats } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { scratch } from './scratch';
import { nested, startFor, startOvms } from './serving';
import {
  A,
  adder,
  B,
  configOf,
  cropNode,
  cropPipeline,
  customNode,
  filled,
  incNode,
  modelNode,
  NOTHING,
  OVMS_DATA,
  pipeline,
  scene,
} from './support';

const { write } = scratch();
const SCENE = ['image', 'detection'];
const dummyNode = (more = {}) => modelNode('dummy', 'dummy', { b: 'request/b' }, ['a'], more);
const transform = (from, layout) =>
  customNode('same', 'transform', { original_image_layout: layout }, { image: from }, ['image']);

write('dotted/1/model.onnx', adder('input.1', '338', [1, 2], 0.5));
const CONFIG = configOf(
  {
    dummy: {},
    inc: {},
    dotted: {},
    nhwc: { base_path: 'inc', layout: { input: 'NHWC:NCHW', output: 'NHWC:NCHW' } },
    absent: {},
    ranged: { base_path: 'dummy', batch_size: '1:2' },
  },
  [
    cropPipeline(),
    pipeline('split', ['b'], [dummyNode()], { a: 'dummy/a' }, { demultiply_count: -1 }),
    pipeline('shards', SCENE, [cropNode('crop'), transform('crop/images', 'NCHW')], { out: 'same/image' }),
    pipeline(
      'both',
      SCENE,
      [1, 2].flatMap((n) => [cropNode(`crop${n}`, { filter_label_id: `${n}` }), incNode(`inc${n}`, `crop${n}/images`)]),
      { first: 'inc1/output', second: 'inc2/output' },
    ),
    pipeline('same', ['image'], [transform('request/image', 'NHWC')], { image: 'same/image' }),
    { ...cropPipeline(cropNode('crop', {}, {})), name: 'unsplit' },
    pipeline('miswired', ['b'], [dummyNode(), incNode('inc', 'dummy/a')], { out: 'inc/output' }),
    pipeline('misspelt', ['b'], [dummyNode()], { a: 'dummy/aa' }),
    pipeline('ninth', ['b'], [dummyNode({ version: 9 })], { a: 'dummy/a' }),
  ],
);

let server: Awaited<ReturnType<typeof startOvms>>;
beforeAll(async () => {
  const args = ['--config_path', write('config.json', CONFIG), '--metrics_enable', '--preload', '1', '--workers', '1'];
  server = await startOvms(args);
});
afterAll(() => server?.end());

const everywhere = (...args) => server.expectEverywhere(expect, ...args);
const ten = (value) => filled([1, 10], value);
async function metric(series: string) {
  const line = (await server.ask('/metrics')).body.split('\n').find((each) => each.startsWith(`${series} `));
  return Number(line.split(' ').at(-1));
}

test('only the preloaded have workers, and the rest answer metadata without one', async () => {
  const workersOf = async (name) => (await server.ask(`/pipelines/${name}`)).body.workers;
  expect((await server.ask('/v2/models/dotted')).body).toEqual({
    name: 'dotted',
    versions: ['1'],
    platform: 'OpenVINO',
    inputs: [{ name: 'input.1', datatype: 'FP32', shape: [1, 2] }],
    outputs: [{ name: '338', datatype: 'FP32', shape: [1, 2] }],
  });
  expect([await workersOf('crop'), await workersOf('dotted')]).toEqual([1, 0]);
  await everywhere('dotted', { 'input.1': floats([1, 2], [1, 2]) }, { 338: floats([1, 2], [1.5, 2.5]) });
  expect(await workersOf('dotted')).toBe(1);
  expect((await server.ask('/v2')).body.name).toBe('OpenVINO Model Server');
});

test('O1: no shards is a success, and is counted as one', async () => {
  const none = scene(NOTHING);
  await everywhere('crop', none, { out: filled([0, 1, 3, 4, 5], 0), coordinates: filled([0, 1, 4], 0) });
  const instances = [{ image: nested(none.image)[0], detection: nested(none.detection)[0] }];
  expect(await server.ask('/v1/models/crop:predict', { instances })).toEqual({
    status: 200,
    body: { predictions: [] },
  });

  for (const [api, method, overRest] of [
    ['KServe', 'ModelInfer', 1],
    ['TensorFlowServing', 'Predict', 2],
  ]) {
    const labels = (way) => `{api="${api}",interface="${way}",method="${method}",name="crop",version="1"}`;
    expect(await metric(`ovms_requests_success${labels('REST')}`)).toBe(overRest);
    expect(await metric(`ovms_requests_success${labels('gRPC')}`)).toBe(1);
    expect(await metric(`ovms_requests_fail${labels('REST')}`)).toBe(0);
  }
  expect(await metric('ovms_inference_time_us_count{name="inc",version="1"}')).toBe(0);
});

test('O1: under "inferloom serve" too, no shards gives empty tensors', async (context) => {
  const config = write('only-crop.json', configOf({ inc: {} }, [cropPipeline()]));
  const own = await startFor(context, ['-c', config, '--workers', '1'], { command: 'serve' });
  const empty = { out: filled([0, 1, 3, 4, 5], 0), coordinates: filled([0, 1, 4], 0) };
  await own.expectEverywhere(expect, 'crop', scene(NOTHING), empty);
});

test('O3: each shard goes through the model, which its metrics show', async () => {
  const out = floats([2, 1, 3, 4, 5], [Array(60).fill(11), Array(60).fill(21)]);
  const coordinates = floats([2, 1, 4], [A.slice(3), B.slice(3)]);
  await everywhere('crop', scene(A, B), { out, coordinates });
  expect(await metric('ovms_inference_time_us_count{name="inc",version="1"}')).toBe(4);
  await everywhere('shards', scene(A, B), { out: { ...out, data: out.data.map((value) => value - 1) } });

  const { image, detection } = scene(A, B);
  const instances = [{ image: nested(image)[0], detection: nested(detection)[0] }];
  expect((await server.ask('/v1/models/crop/versions/1:predict', { instances })).body).toEqual({
    predictions: [0, 1].map((row) => ({ out: nested(out)[row], coordinates: nested(coordinates)[row] })),
  });
});

test('O2: a request that is split into nothing', async (context) => {
  needs(context, 'slow');
  const [b, a] = [filled([0, 1, 10], 0), filled([0, 1, 10], 0)];
  await everywhere('split', { b }, { a });
  expect((await server.ask('/v1/models/split:predict', { instances: [] })).body).toEqual({ predictions: [] });
  const header = JSON.stringify({
    inputs: [{ name: 'b', datatype: 'FP32', shape: b.shape, parameters: { binary_data_size: 0 } }],
    parameters: { binary_data_output: true },
  });
  const headers = { 'inference-header-content-length': header.length };
  expect(JSON.parse((await server.ask('/v2/models/split/infer', header, { headers })).body).outputs).toEqual([
    { name: 'a', datatype: 'FP32', shape: [0, 1, 10], parameters: { binary_data_size: 0 } },
  ]);
});

test('O4: two dynamic splits', async (context) => {
  needs(context, 'slow');
  const shards = (count, value) => filled([count, 1, 3, 4, 5], value);
  await everywhere('both', scene(A, A, B), { first: shards(2, 11), second: shards(1, 21) });
  await everywhere('both', scene(A), { first: shards(1, 11), second: shards(0, 0) });
  const { image, detection } = scene(A);
  const instances = [{ image: nested(image)[0], detection: nested(detection)[0] }];
  expect(await server.ask('/v1/models/both:predict', { instances })).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining('Send "inputs" in place of "instances"') },
  });
});

test.for([
  ['unsplit', /demultiply_count/],
  ['miswired', /"inc".*"input".*\[1,3,4,5\].*\[1,10\]|\[1,10\].*\[1,3,4,5\]/],
  ['misspelt', /"aa".*"a"/],
  ['ninth', /version 9.*The versions are 1/],
])('O3, O5: a faulty pipeline is unavailable, with its cause in its status and the log: %s', async ([name, cause]) => {
  const status = { error_code: 'FAILED_PRECONDITION', error_message: expect.stringMatching(cause) };
  expect((await server.ask(`/v1/models/${name}`)).body).toEqual({
    model_version_status: [{ version: '1', state: 'LOADING', status }],
  });
  expect((await server.models.getModelStatus({ model: { name } })).versions).toMatchObject([
    { version: 1n, state: 20, outcome: { code: 9 } },
  ]);
  expect(server.log.filter(({ event, pipeline }) => event === 'unavailable' && pipeline === name)).toMatchObject([
    { level: 'error', message: expect.stringMatching(cause) },
  ]);
  await expect(server.tfsRest(name, { b: ten(0) })).rejects.toMatchObject({
    status: 503,
    message: expect.stringMatching(/^Pipeline is not loaded yet/),
  });
  await expect(server.protocols.tfsGrpc(name, { b: ten(0) })).rejects.toMatchObject({ code: Code.Unavailable });
  expect((await server.ask(`/v2/models/${name}/ready`)).status).toBe(503);
  expect((await server.kserve.modelReady({ name })).yes).toBe(false);
  expect((await server.ask('/v2/health/ready')).status).toBe(200);
  await everywhere('dummy', { b: ten(1) }, { a: ten(2) });
});

test.for(['png', 'jpeg'])(
  'O6: a %s is decoded to BGR, and an NCHW model is told what to add',
  async (format, context) => {
    needs(context, 'slow');
    const file = await sharp({ create: { width: 4, height: 4, channels: 3, background: { r: 200, g: 100, b: 50 } } })
      .toFormat(format)
      .toBuffer();
    const bgr = [...(await sharp(file).raw().toBuffer()).subarray(0, 3)].reverse();
    expect(bgr[0]).toBeLessThan(55);
    await everywhere('same', { image: [file] }, { image: floats([1, 4, 4, 3], Array(16).fill(bgr)) });
    const output = floats([1, 4, 5, 3], Array(20).fill(bgr.map((value) => value + 1)));
    await everywhere('nhwc', { input: [file] }, { output });
    for (const instance of [{ b64: file.toString('base64') }, { input: { b64: file.toString('base64') } }])
      expect((await server.ask('/v1/models/nhwc:predict', { instances: [instance] })).body.predictions).toEqual(
        nested(output),
      );
    expect((await server.ask('/pipelines/nhwc/run', file)).body.outputs.output.data).toEqual([...output.data]);

    const message = expect.stringContaining('"layout": "NHWC:NCHW"');
    for (const run of [server.tfsRest, server.protocols.kserveRest])
      await expect(run('inc', { input: [file] })).rejects.toMatchObject({ status: 400, message });
    await expect(server.tfsRest('nhwc', { input: [file.subarray(0, 30)] })).rejects.toMatchObject({ status: 400 });
  },
);

test("O2, O6: OVMS's own config, model and JPEG", async (context) => {
  needs(context, 'slow', 'data');
  const tiny = join(OVMS_DATA, 'src/test');
  const config = JSON.parse(readFileSync(join(tiny, 'c_api/config_dummy_dynamic_entry_dag.json'), 'utf8'));
  config.model_config_list[0].config.base_path = join(tiny, 'dummy');
  config.model_config_list.push({
    config: { name: 'inc', base_path: join(tiny, 'increment_1x3x4x5'), layout: 'NHWC:NCHW' },
  });
  const own = await startFor(context, ['--config_path', write('theirs.json', config), '--workers', '1']);
  const { name } = config.pipeline_config_list[0];
  for (const count of [0, 3])
    await own.expectEverywhere(expect, name, { b: filled([count, 1, 10], 1) }, { a: filled([count, 1, 10], 2) });
  const { output } = await own.protocols.tfsGrpc('inc', {
    input: [readFileSync(join(tiny, 'binaryutils/rgb4x4.jpg'))],
  });
  const [red, green, blue] = await sharp(join(tiny, 'binaryutils/rgb4x4.jpg')).raw().toBuffer();
  expect([0, 20, 40].map((corner) => output.data[corner] - 1)).toEqual([blue, green, red]);
});

const kserveInput = (more) => ({
  inputs: [{ name: 'b', datatype: 'FP32', shape: [1, 10], data: Array(10).fill(0), ...more }],
});
const row = Array(10).fill(0);

test.for([
  ['/v1/models/dumy', undefined, 404, /^Model with requested name is not found.*"dummy"/],
  ['/v2/models/dummy/versions/2', undefined, 404, /^Model with requested version is not found/],
  ['/v1/models/dummy/versions/x:predict', {}, 404, /^Model with requested version is not found/],
  ['/v1/models/absent:predict', {}, 404, /^Model with requested version is not found/],
  ['/v2/models/crop.inc', undefined, 404, /name is not found/],
  ['/v1/models/dummy:classify', {}, 404, /:predict/],
  ['/v1/models/dummy:predict', '{"inputs": [', 412, /^The file is not valid json/],
  ['/v2/models/dummy/infer', '', 412, /^The file is not valid json/],
  ['/v1/models/dummy:predict', undefined, 406, /^Unsupported method$/],
  ['/v2/models/dummy/infer', undefined, 406, /^Unsupported method$/],
  ['/v1/config/reload', undefined, 406, /^Unsupported method$/],
  ['/v3', undefined, 400, /^Invalid request URL$/],
  ['/v1/models/dummy:predict', {}, 400, /either "instances" or "inputs"/],
  ['/v1/models/dummy:predict', { inputs: {} }, 400, /^Invalid number of inputs - Expected: 1; Actual: 0/],
  ['/v1/models/dummy:predict', { inputs: { c: [row] } }, 400, /^Missing input with specific name - Required input: b/],
  ['/v1/models/dummy:predict', { inputs: row }, 400, /^Invalid number of shape dimensions/],
  ['/v1/models/dummy:predict', { instances: [row, row] }, 400, /^Invalid input batch size - Expected: 1; Actual: 2/],
  [
    '/v1/models/dummy:predict',
    { instances: [row.slice(1)] },
    400,
    /^Invalid input shape - Expected: \(1,10\); Actual: \(1,9\); input name: b/,
  ],
  ['/v1/models/ranged:predict', { instances: [row, row, row] }, 400, /^Invalid input shape - .*\[1:2,10\]/],
  ['/v1/models/dummy:predict', { instances: [row.map(Boolean)] }, 400, /not float32/],
  ['/v2/models/dummy/infer', kserveInput({ datatype: 'INT32' }), 400, /^Invalid input precision - Expected: FP32/],
  ['/v2/models/dummy/infer', kserveInput({ data: [1] }), 400, /needs 10 elements/],
])('a refusal has the status that OVMS gives: %s %j', async ([path, body, status, error]) => {
  expect(await server.ask(path, body)).toEqual({ status, body: { error: expect.stringMatching(error) } });
});

test('version 0 and a label are the default version, and a whole float keeps its point', async () => {
  for (const suffix of ['/versions/0', '/labels/stable']) {
    const init = { method: 'POST', body: JSON.stringify({ signature_name: 'any', instances: [row] }) };
    const text = await (await fetch(`${server.url}/v1/models/dummy${suffix}:predict`, init)).text();
    expect(text).toBe(`{"predictions":[[${Array(10).fill('1.0')}]]}`);
  }
});

test('gRPC has its own codes, and its reload does nothing', async () => {
  const { tfs, models, protocols } = server;
  await expect(protocols.tfsGrpc('nothing', {})).rejects.toMatchObject({ code: Code.NotFound });
  await expect(protocols.tfsGrpc('dummy', { b: filled([1, 9], 0) })).rejects.toMatchObject({
    code: Code.InvalidArgument,
  });
  await expect(tfs.getModelMetadata({ model: { name: 'dummy' } })).rejects.toMatchObject({
    code: Code.InvalidArgument,
  });
  await models.handleReloadConfigRequest({});
  await server.logged(({ message }) => message?.startsWith('HandleReloadConfigRequest has no effect'));
});

test("the switch brings back the abort, in OVMS's words, and counts it as a failure", async (context) => {
  needs(context, 'slow');
  const config = write('abort.json', configOf({ inc: {} }, [cropPipeline()]));
  const own = await startFor(context, ['--config_path', config, '--abort-on-zero-shards', '--metrics_enable']);
  const { kserveRest, kserveGrpc, tfsGrpc } = own.protocols;
  for (const run of [kserveRest, own.tfsRest])
    await expect(run('crop', scene(NOTHING))).rejects.toMatchObject({ status: 204 });
  for (const run of [kserveGrpc, tfsGrpc]) {
    await expect(run('crop', scene(NOTHING))).rejects.toMatchObject({
      code: Code.Aborted,
      rawMessage: 'Pipeline execution aborted due to no content from custom node',
    });
  }
  expect((await tfsGrpc('crop', scene(A))).out.shape).toEqual([1, 1, 3, 4, 5]);
  expect((await own.ask('/metrics')).body.match(/^ovms_requests_fail.* 1$/gm)).toHaveLength(4);
});

test('"serve" takes an OVMS config beside a native one, with a token, and TFS reaches both', async (context) => {
  needs(context, 'slow');
  const native = write('native.json', {
    inputs: { x: 'tensor', label: 'string' },
    models: { net: './dummy/1/dummy.onnx' },
    steps: { run: { use: 'model.run', with: { model: 'net' }, in: { b: 'x' } } },
    outputs: { y: 'run.a', label: 'label' },
  });
  const config = write('beside.json', {
    ...configOf({ inc: {} }, [cropPipeline()]),
    monitoring: { metrics: { enable: true } },
  });
  const swap = `inc=${write('three.onnx', adder('input', 'output', [1, 3, 4, 5], 3))}`;
  const args = ['-c', config, '-c', native, '--model', swap, '--token', 'secret', '--workers', '1'];
  const own = await startFor(context, args, { command: 'serve' });
  const ask = (path, body?) => own.ask(path, body, { headers: { authorization: 'Bearer secret' } });
  for (const [path, body] of [
    ['/v1/config'],
    ['/v1/config/reload', ''],
    ['/v1/models/inc'],
    ['/v1/models/inc:predict', ''],
  ])
    expect((await own.ask(path, body)).status).toBe(401);
  await expect(own.protocols.tfsGrpc('inc', {})).rejects.toMatchObject({ code: Code.Unauthenticated });

  expect((await ask('/pipelines')).body.pipelines.map(({ name }) => name).sort()).toEqual(['crop', 'inc', 'native']);
  expect((await ask('/v1/models/inc:predict', { inputs: nested(filled([1, 3, 4, 5], 1)) })).body).toEqual({
    outputs: nested(filled([1, 3, 4, 5], 4)),
  });
  expect((await ask('/v1/models/native:predict', { instances: [{ x: row, label: 'é' }] })).body).toEqual({
    predictions: [{ y: Array(10).fill(1), label: 'é' }],
  });
  expect((await ask('/v1/models/native')).body.model_version_status).toMatchObject([{ state: 'AVAILABLE' }]);
  expect((await ask('/metrics')).body).toMatch(/^inferloom_requests_total[\s\S]*^ovms_requests_success/m);
  write('beside.json', configOf({ inc: {}, native: { base_path: 'dummy' } }));
  for (const _ of [1, 2])
    expect(await ask('/v1/config/reload', '')).toMatchObject({
      status: 412,
      body: { error: expect.stringContaining('named "native"') },
    });
  own.child.kill('SIGHUP');
  await own.logged('reloaded');
  expect(Object.keys((await ask('/v1/config')).body)).toEqual(['crop', 'inc']);
  expect((await ask('/v2/models/crop/ready')).status).toBe(200);
});
