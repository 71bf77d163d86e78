import { execFile } from 'node:child_process';
import { copyFile, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createPipeline } from 'inferloom';
import { expect, onTestFinished, test } from 'vitest';
import { DATA, needs, ROOT } from '../../support/paths';
import { normalisedZip, oldGraphZip, sequentialZip } from './tiny-zips';

async function predict(model, row, [input, output] = ['input', 'output']) {
  const config = {
    inputs: { x: 'tensor' },
    models: { net: model },
    steps: { net: { use: 'model.run', with: { model: 'net' }, in: { [input]: 'x' } } },
    outputs: { y: `net.${output}` },
  };
  const pipeline = await createPipeline(config);
  onTestFinished(() => pipeline.dispose());
  const { y } = await pipeline.run({ x: { type: 'float32', shape: [1, row.length], data: Float32Array.from(row) } });
  return { y: y.data[0], notices: pipeline.notices };
}

test('K5: a normaliser is applied, or else skipped with a notice', async () => {
  expect(await predict(normalisedZip(), [14])).toEqual({ y: 2, notices: [] });
  expect(await predict({ source: normalisedZip(), normaliser: 'notice' }, [14])).toEqual({
    y: 14,
    notices: [expect.stringContaining('normaliser, which is not applied')],
  });
});

test('K6, K7: a graph as 0.9.1 saved it loads with no hint', async () => {
  expect(await predict(oldGraphZip(), [1, 1], ['in', 'out'])).toEqual({ y: 6, notices: [] });
});

test("K7, K8: a sequential network's own loss does not matter, and its own layer is named", async () => {
  expect(await predict(sequentialZip({ lossFn: { '@class': 'com.example.MyLoss' } }), [1, 1])).toEqual({
    y: 6,
    notices: [],
  });
  await expect(predict(sequentialZip({ '@class': 'com.example.MyLayer' }), [1, 1])).rejects.toMatchObject({
    code: 'unsupported-model',
    message: expect.stringContaining('"com.example.MyLayer" in the layer "sum"'),
  });
});

/** Prints the scores of a .npy of doubles, and the engine that gave them. */
const SCRIPT = `
import { readFileSync } from 'node:fs';
const [library, npy, backend] = process.argv.slice(2);
const { createPipeline } = await import(library);
const pipeline = await createPipeline({
  inputs: { x: 'tensor' },
  models: { net: './SimpleCNN.zip' },
  steps: { net: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } } },
  outputs: { y: 'net.output' },
}, { backend });
const doubles = new Float64Array(Uint8Array.from(readFileSync(npy).subarray(-8 * 3 * 224 * 224)).buffer);
const { y } = await pipeline.run({ x: { type: 'float32', shape: [1, 3, 224, 224], data: Float32Array.from(doubles) } });
console.log(JSON.stringify({ scores: [...y.data], engine: pipeline.backend.models.net.engine }));
`;

test.for([
  ['cpu', 'onnxruntime-node'],
  ['wasm', 'compiled'],
])('K9: SimpleCNN runs silently on %s, with no Java, beside a dangling link', async ([backend, engine], context) => {
  needs(context, 'data', ...(backend === 'cpu' ? ['slow'] : []));
  const [sample, cwd] = [join(DATA, 'konduit/examples/data/multilayernetwork'), await mkdtemp(join(tmpdir(), 'dl4j-'))];
  onTestFinished(() => rm(cwd, { recursive: true }));
  await copyFile(join(sample, 'SimpleCNN.zip'), join(cwd, 'SimpleCNN.zip'));
  await symlink('nowhere', join(cwd, 'auxlib'));
  await writeFile(join(cwd, 'other.jar'), 'not a zip');
  await writeFile(join(cwd, 'run.mjs'), SCRIPT);
  const args = ['run.mjs', join(ROOT, 'dist/node/index.js'), join(sample, 'image_array.npy'), backend];
  const env = { ORT_DISABLE_TELEMETRY: '1', PATH: '' };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd, env });
  const scores = [0.04133, 0.325098, 0.025012, 0.000039, 0.608521].map((score) => expect.closeTo(score, 5));
  expect({ ...JSON.parse(stdout), stderr }).toEqual({ scores, engine, stderr: '' });
});
