// Konduit's routes on `inferloom serve`, beside its own.
import { unzipSync } from 'fflate';
import { beforeEach, expect, test } from 'vitest';
import { needs } from '../../../../test/support/paths';
import { startServer } from '../../../../test/support/serve';
import { tinyModels } from '../../../../test/support/tiny-models';
import { listStyle, newUser, poster } from './serving';

const { home, write } = newUser();
const METRICS = [
  { classification_labels: ['red', 'green', '3 blue'] },
  { regression_column_labels: ['a', 'b', 'c'], sample_types: ['MEAN', 'MAX', 'VARIANCE_POP'] },
];

function writeAffine(output, serving = {}) {
  const step = { type: 'ONNX', path: 'affine.onnx', input_names: ['x'], output_names: [output] };
  write({ 'affine.onnx': tinyModels()['affine.onnx'], 'affine.json': JSON.stringify(listStyle([step], serving)) });
}

async function start(context, ...args) {
  const server = await startServer(['-c', 'affine.json', '--workers', '1', ...args], { cwd: home });
  context.onTestFinished(() => server.stop());
  return { ...server, post: poster(server.url), get: (path, headers?) => fetch(server.url + path, { headers }) };
}

beforeEach((context) => needs(context, 'slow'));

test('health, config, logs and metrics', async (context) => {
  const metric_types = ['CLASSIFICATION', 'REGRESSION'];
  writeAffine('y', { create_logging_endpoints: true, metric_types, metrics_configurations: METRICS });
  const { url, get, post, logged } = await start(context);
  expect([(await get('/healthcheck')).status, (await get('/healthcheck/a/b')).status]).toEqual([204, 204]);
  const config = await (await get('/config')).json();
  expect(config).toMatchObject({
    servingConfig: { httpPort: Number(new URL(url).port), outputDataFormat: 'JSON' },
    steps: [{ inputNames: ['x'], outputNames: ['y'] }],
  });
  expect(await (await get('/config/pretty')).text()).toBe(JSON.stringify(config, null, 2));

  const rows = JSON.parse('[[0,1,2],[3,2,1]]');
  const { json } = await post('/classification/json', rows, { 'x-request-id': 'mine' });
  expect(json.y).toMatchObject({ decisions: [2, 0], probabilities: JSON.parse('[[1,3,5],[7,5,3]]') });
  expect(await logged(({ id }) => id === 'mine')).toMatchObject({
    protocol: 'konduit',
    pipeline: 'affine',
    status: 200,
  });
  expect(await (await get('/logs/1')).json()).toMatchObject({ id: 'mine' });
  expect(await (await get('/logs')).text()).toContain('&quot;id&quot;:&quot;mine&quot;');
  const zip = unzipSync(new Uint8Array(await (await get('/logs/downloadAsZip')).arrayBuffer()));
  expect(Buffer.from(zip['main.log']).toString()).toContain('"id":"mine"');

  expect((await (await get('/metrics')).text()).split('\n')).toEqual(
    expect.arrayContaining([
      'inferloom_requests_total{pipeline="affine",protocol="konduit",method="predict",status="200"} 1',
      'red_classification_outcome{machinelearning="classification"} 1',
      'green_classification_outcome{machinelearning="classification"} 0',
      'm_3_blue_classification_outcome{machinelearning="classification"} 1',
      'a_regression_outcome{machinelearning="regression"} 4',
      'b_regression_outcome{machinelearning="regression"} 5',
      'c_regression_outcome{machinelearning="regression"} 1',
    ]),
  );
  expect((await post('/pipelines/affine/run', { x: [[0, 1, 2]] })).json.outputs.y.data).toEqual([1, 3, 5]);
});

test('tokens, limits and reloads apply', async (context) => {
  writeAffine('y');
  const server = await start(context, '--token', 'open', '--max-body-mb', '0.001', '--watch');
  const { get, post, logged } = server;
  const token = { authorization: 'Bearer open' };
  const answers = [get('/healthcheck'), get('/config'), post('/raw/json', [[0, 0, 0]]), get('/logs', token)];
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([204, 401, 401, 404]);
  expect((await post('/raw/json', Array(500).fill([0, 0, 0]), token)).status).toBe(413);
  expect((await post('/raw/json', [[0, 0]], token)).status).toBe(400);

  writeAffine('renamed');
  await logged('reloaded');
  write({ 'affine.json': '{"serving":{},"steps":[{"type":"NEURAL"}]}' });
  await logged('reload-failed');
  expect((await post('/raw/json', [[0, 0, 0]], token)).json.renamed.ndArray.data).toEqual([1, 1, 1]);
});
