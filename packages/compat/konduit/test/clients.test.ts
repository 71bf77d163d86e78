import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { dl4jClassPath, KONDUIT, lacking, needs, PYTHON } from '../../../../test/support/paths';
import { tinyModels } from '../../../../test/support/tiny-models';
import { LOGGING, listStyle, newUser, pythonStep } from './serving';

const run = promisify(execFile);
const { home, serve, write } = newUser();
const NEEDED = ['slow', 'python', 'konduit'];
const ARRAY = 'NDARRAY';
const CONFIGS = {
  steps: listStyle(
    [
      pythonStep('b = a + 1', { a: ARRAY }, { b: ARRAY }, 'x'),
      { type: 'ONNX', path: 'affine.onnx', input_names: ['between'], output_names: ['y'] },
    ],
    { output_data_format: 'NUMPY' },
  ),
  outputs: listStyle([pythonStep('same = x\ntotal = x.sum()', { x: ARRAY }, { same: ARRAY, total: ARRAY })], {
    output_data_format: 'NUMPY',
  }),
  pictures: listStyle([
    { type: 'IMAGE', input_names: ['photo'], output_names: ['pixels'], dimensions_configs: { photo: [4, 4, 3] } },
    pythonStep('means = x.mean((2, 3))\nbrightest = x.max()', { x: ARRAY }, { means: ARRAY, brightest: ARRAY }),
  ]),
  tables: listStyle(
    [
      pythonStep(
        'repeated = word * count\nlength = len(repeated)',
        { count: 'INT', word: 'STR' },
        { length: 'FLOAT', repeated: 'STR' },
      ),
    ],
    { output_data_format: 'ARROW' },
  ),
  second: LOGGING,
  grpc: { protocol: 'GRPC', pipeline: JSON.parse(LOGGING) },
};
const servers = {};

function python(...calls) {
  const ports = Object.fromEntries(Object.entries(servers).map(([name, { port }]) => [name, port]));
  const env = { ...process.env, PYTHONPATH: join(KONDUIT, 'python'), no_proxy: '*' };
  return run(PYTHON, [join(import.meta.dirname, 'client.py'), JSON.stringify(ports), JSON.stringify(calls)], {
    env,
    cwd: home,
  });
}

beforeAll(async () => {
  if (lacking(...NEEDED)) return;
  write({ 'affine.onnx': tinyModels()['affine.onnx'] });
  const start = async ([name, config]) => [name, await serve(config)];
  Object.assign(servers, Object.fromEntries(await Promise.all(Object.entries(CONFIGS).map(start))));
});
beforeEach((context) => needs(context, ...NEEDED));

test.for(['several_steps', 'several_outputs', 'pictures', 'tables'])(
  'the Client of konduit on PyPI: %s',
  async (name) => {
    await expect(python([name])).resolves.toMatchObject({ stderr: '' });
  },
);

test("NumPy and pyarrow read the zip, and Arrow's Tensor message in every type", async () => {
  await expect(python(['other_readers'])).resolves.toMatchObject({ stderr: '' });
});

test("ND4J and Konduit's own library make the bodies and read the answers, over gRPC too", async (context) => {
  needs(context, 'java');
  write({
    'picture.png': await sharp({ create: { width: 3, height: 2, channels: 3, background: 'red' } })
      .png()
      .toBuffer(),
  });
  const classPath = [dl4jClassPath('current'), join(KONDUIT, 'classpath')].map((file) =>
    readFileSync(file, 'utf8').trim(),
  );
  const source = join(import.meta.dirname, 'Caller.java');
  const flags = ['-XX:TieredStopAtLevel=1', `-Duser.home=${home}`, '-cp', classPath.join(delimiter)];
  await run('java', [...flags, source, servers.steps.url, servers.second.url, home]);

  await python(['nd4j', 'x.nd4j'], ['grpc', 'asked.pb', 'answered.pb']);
  const headers = { 'content-type': 'application/octet-stream' };
  const asJson = async (file) => (await servers.second.post('/predict', readFileSync(join(home, file)), headers)).json;
  expect(await asJson('answered.pb')).toEqual({ ...(await asJson('asked.pb')), text: '2.0' });
  expect(servers.grpc.url).toBeUndefined();
}, 120_000);
