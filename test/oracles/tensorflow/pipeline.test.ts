import { execFile } from 'node:child_process';
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createPipeline } from 'inferloom';
import { expect, test } from 'vitest';
import { readNpy } from '../../../packages/formats/src/arrays/npy';
import { CLI, DATA, needs } from '../../support/paths';
import { engines, expectOutputs, runOnce } from '../openvino/run';
import { configFor, numbered, RECORDED, readCase, translate } from './cases';

const CNN = readCase(join(RECORDED, 'keras3-cnn'));

async function expectRecorded(model, options = {}) {
  const [run] = CNN.runs;
  const pipeline = await createPipeline(configFor(model, run), { cache: false, ...options });
  const results = await pipeline.run(numbered('in', run.inputs)).finally(() => pipeline.dispose());
  expectOutputs(results, numbered('out', run.outputs), 1e-5, 'the CNN');
  return pipeline.backend.models.net;
}

test.each(await readdir(RECORDED))('%s gives what TensorFlow gave', async (name) => {
  const { model, runs } = readCase(join(RECORDED, name));
  const [runnable, { 'onnxruntime-node': engine }] = [await translate(model), await engines()];
  for (const { inputs, outputs } of runs) expectOutputs(await runOnce(engine, runnable, inputs), outputs, 1e-5, name);
});

test("a SavedModel's folder runs on the compiler", async () => {
  expect((await expectRecorded(CNN.model, { backend: 'wasm' })).engine).toBe('compiled');
});

test('a SavedModel is fetched from the URL of its folder', async (context) => {
  const server = createServer(async ({ url }, response) => {
    const bytes = await readFile(join(RECORDED, url)).catch(() => undefined);
    response.writeHead(bytes ? 200 : 404).end(bytes);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  context.onTestFinished(() => server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  await expectRecorded(`${origin}/keras3-cnn/`);
  await expect(expectRecorded(`${origin}/nothing/`)).rejects.toMatchObject({ code: 'download-failed' });
});

test("a mirror holds all of a SavedModel's files", async (context) => {
  const folder = await mkdtemp(join(tmpdir(), 'inferloom-saved-'));
  context.onTestFinished(() => rm(folder, { recursive: true }));
  const [source, config, mirror] = ['net', 'config.json', 'mirror'].map((name) => join(folder, name));
  await cp(CNN.model.source, source, { recursive: true });
  await writeFile(config, JSON.stringify(configFor(source, CNN.runs[0])));
  await promisify(execFile)(process.execPath, [CLI, 'pull', config, mirror]);
  await rm(source, { recursive: true });
  await expectRecorded(source, { mirror });
});

test("Konduit's MNIST graph gives the recorded scores", async (context) => {
  needs(context, 'data');
  const folder = join(DATA, 'konduit/serving/tf');
  const runnable = await translate({ source: join(folder, 'mnist_2.0.0.pb') });
  expect(runnable.inputs).toMatchObject([{ name: 'input_layer', shape: [null, 28, 28] }]);
  const digit = readNpy(await readFile(join(folder, 'input_layer.npy')));
  const input_layer = { type: 'float32', shape: [1, 28, 28], data: Float32Array.from(digit.data) };
  const results = await runOnce((await engines())['onnxruntime-node'], runnable, { input_layer });
  const scores = Array.from(results['output_layer/Softmax'].data, (score) => Number(score.toFixed(3)));
  expect(scores).toEqual([0, 0, 0.001, 0.001, 0, 0, 0, 0.998, 0, 0]);
});
