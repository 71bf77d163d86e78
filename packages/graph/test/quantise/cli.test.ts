import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { afterAll, expect, test } from 'vitest';
import { everyNth, isWhole, lfwPhotos, subjectsOf } from '../../../../test/accuracy/lfw-faces';
import { lfwAccuracy } from '../../../../test/accuracy/lfw-pairs';
import { cosine, modelFiles } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { BLAZEFACE, CLI, DATA, DLIB, groupPhoto, needs, YUNET } from '../../../../test/support/paths';
import { readModel } from '../../../formats/src/read-model';
import { classifier } from '../../../formats/test/metadata/models';

const folder = mkdtempSync(join(tmpdir(), 'inferloom-quantize-'));
const at = (name) => join(folder, name);
afterAll(() => rmSync(folder, { recursive: true }));

const quantize = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [CLI, 'quantize', ...args], { cwd: folder }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

mkdirSync(at('photos'));
for (const number of [1, 2, 3]) copyFileSync(groupPhoto(number), at(`photos/${number}.JPG`));
const graph = new GraphBuilder();
const filters = { shape: [2, 3, 1, 1], data: Float32Array.of(1, 2, 3, -1, 0, 2) };
graph.output('y', graph.conv(graph.input('x', [1, 3, 8, 8]), filters, undefined), [1, 2, 8, 8]);
writeFileSync(at('net.onnx'), graph.finish().bytes);
writeFileSync(
  at('net.json'),
  JSON.stringify({
    inputs: { image: 'image' },
    models: { net: 'net.onnx' },
    steps: {
      pixels: { use: 'image.toTensor', with: { model: 'net', scale: 1 }, in: { image: 'image' } },
      net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
    },
    outputs: { y: 'net.y' },
  }),
);

test('a config prepares the samples, and a damaged one is reported and passed over', async () => {
  writeFileSync(at('photos/broken.png'), 'no picture');
  const { status, stdout, stderr } = await quantize(
    'net.onnx',
    'photos',
    '-o',
    'out/net.onnx',
    '--pipeline',
    'net.json',
  );
  rmSync(at('photos/broken.png'));
  expect([status, stderr]).toEqual([1, expect.stringMatching(/broken.png: error \(invalid-image\)/)]);
  expect(stdout).toMatch(/1 layer in int8, set by 2 samples.*y: cosine (1.000|0.999)/s);
  expect(stdout).toContain('Of 4 files, 3 gave samples, 0 gave none, 1 failed');
  expect(existsSync(at('out/net.onnx'))).toBe(true);
});

test('the files beside a classifier prepare its samples, and its copy keeps what they say', async () => {
  mkdirSync(at('published'));
  writeFileSync(at('published/model.onnx'), classifier());
  writeFileSync(at('published/preprocessor_config.json'), JSON.stringify({ size: 4, do_normalize: false }));
  writeFileSync(at('published/labels.txt'), 'red\ngreen\nblue\n');
  expect(await quantize('published/model.onnx', 'photos', '-o', 'copy.onnx')).toMatchObject({ status: 0, stderr: '' });
  expect(await readModel(modelFiles(readFileSync(at('copy.onnx'))), {})).toMatchObject({
    labels: ['red', 'green', 'blue'],
    preprocessing: { mean: [0], scale: [255] },
  });
});

test.concurrent.for([
  [['net.onnx', 'photos', '-o', 'x.onnx'], 'with --pipeline CONFIG'],
  [['net.onnx', 'photos', '-o', './net.onnx'], 'would replace the float model'],
  [['net.onnx', 'photos', '-o', 'x.onnx', '--pipeline', 'faces'], '--as NAME'],
  [['net.onnx', 'photos/1.JPG', '-o', 'x.onnx', '--pipeline', 'net.json'], 'it takes two'],
])('%s is refused', async ([args, words]) => {
  expect(await quantize(...args)).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(words) });
});

test("dlib's ResNet is set by aligned faces, and its copy shares its space", async (context) => {
  needs(context, 'slow');
  const { stdout } = await quantize(DLIB, 'photos', '-o', 'dlib.onnx', '--model', `detector=${BLAZEFACE}`, '--json');
  const { sha256, quantisedFrom } = JSON.parse(stdout);
  const found = [];
  for (const embedder of [DLIB, { source: at('dlib.onnx'), sha256, quantisedFrom }]) {
    const pipeline = await createPipeline(faces({ detector: BLAZEFACE, embedder }));
    found.push((await pipeline.run({ image: groupPhoto(5) }).finally(pipeline.dispose)).faces[0]);
  }
  expect(found[1].space).toBe(found[0].space);
  expect(cosine(found[0].embedding, found[1].embedding)).toBeGreaterThan(0.995);
});

test('set by WIDER photos, it follows the float model on LFW', { timeout: 900_000 }, async (context) => {
  needs(context, 'data', 'slow');
  const { stdout } = await quantize(
    DLIB,
    join(DATA, 'wider/images'),
    '-o',
    'wider.onnx',
    '--model',
    `detector=${YUNET}`,
    '--json',
  );
  const { sha256, quantisedFrom } = JSON.parse(stdout);
  const embedder = { source: at('wider.onnx'), sha256, quantisedFrom };
  const photos = everyNth(lfwPhotos(), 25);
  const [floats, integers] = [await subjectsOf(photos, DLIB), await subjectsOf(photos, embedder, { backend: 'wasm' })];
  const cosines = floats.map(({ embedding }, i) => cosine(embedding, integers[i].embedding));
  await context.annotate(`the least of ${cosines.length} cosines is ${Math.min(...cosines)}`);
  expect(cosines.reduce((a, b) => a + b) / cosines.length).toBeGreaterThan(0.998);
  expect(Math.min(...cosines)).toBeGreaterThan(0.99);
  if (!isWhole) return;

  // The float model scores 98.92%.
  const accuracy = lfwAccuracy(await subjectsOf(lfwPhotos(), embedder, { backend: 'wasm' }), { atBestCut: true });
  await context.annotate(`${accuracy}%`);
  expect(accuracy).toBeGreaterThanOrEqual(98.72);
});
