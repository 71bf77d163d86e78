// Metadata, bundles, and files that are refused.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { classify } from 'inferloom/vision';
import { expect, test } from 'vitest';
import { readModel } from '../../../packages/formats/src/read-model';
import { plain } from '../../../packages/formats/test/metadata/models';
import { open } from '../../../packages/formats/test/metadata/open';
import { SELFIE } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { modelFiles } from '../vision/tools';

const pathOf = (name) => join(import.meta.dirname, 'recorded', name);
const bytesOf = (name) => readFileSync(pathOf(name));
const read = (bytes, options = {}) => readModel(modelFiles(Buffer.from(bytes)), options);

const SCORES = JSON.parse(bytesOf('classifiers/scores.json'));
const [CNN, LSTM] = [bytesOf('cnn/model.tflite'), bytesOf('lstm/model.tflite')];
const DESCRIBED = bytesOf('classifiers/described.tflite');
const PETS = ['Cat', 'Dog', 'Class 3'];

async function expectClassified(classifier, recorded, names, tolerance) {
  const pipeline = await open(classify({ classifier }));
  for (const { colour, scores } of recorded) {
    const { labels } = await pipeline.run({ image: plain(30, 20, colour) });
    expect(labels.map(({ label }) => label).sort()).toEqual(names.toSorted());
    for (const { label, score } of labels)
      expect(Math.abs(score - scores[names.indexOf(label)]), `${label} for ${colour}`).toBeLessThan(tolerance);
  }
  expect(pipeline.notices).toEqual([]);
}

test.for([
  ['model_unquant.tflite', PETS, 1e-4],
  ['model.tflite', PETS, 0.02],
  ['described.tflite', ['ant', 'bee', 'cow'], 0.02],
])('classify() needs no setting for %s', ([name, labels, tolerance]) =>
  expectClassified(pathOf(`classifiers/${name}`), SCORES[name], labels, tolerance),
);

test("classify() takes Teachable Machine's zip, packed or not", async (context) => {
  const folder = scratchFolder(context);
  const files = ['labels.txt', 'model_unquant.tflite'].map((name) => [name, bytesOf(`classifiers/${name}`)]);
  for (const [name, bytes] of [...files, ['converted_tflite.zip', zipSync(Object.fromEntries(files))]])
    writeFileSync(join(folder, name), bytes);
  for (const source of [folder, join(folder, 'converted_tflite.zip')])
    await expectClassified(source, SCORES['model_unquant.tflite'], PETS, 1e-4);
});

test('a float model that says nothing of its pixels is not guessed at', async () => {
  await expect(open(classify({ classifier: pathOf('cnn/model.tflite') }))).rejects.toThrow('how its pixels are scaled');
});

test('labels are read from a zip that was simply joined to the model, and its loss is reported', async () => {
  const bare = DESCRIBED.subarray(0, DESCRIBED.indexOf('PK\x03\x04'));
  const joined = Buffer.concat([bare, zipSync({ 'names.txt': Buffer.from('x\ny\nz') })]);
  expect((await read(joined, { labels: true })).labels).toEqual(['x', 'y', 'z']);
  await expect(read(bare, { labels: true })).rejects.toThrow('the zip with its labels is missing');
  expect((await read(bare)).format).toBe('TFLite');
  // For `inspect` and `convert`, which have no step that asks.
  expect(await read(DESCRIBED)).toMatchObject({ labels: ['ant', 'bee', 'cow'], preprocessing: { resize: 'stretch' } });
});

test('a bundle of several models lists them, and "graph.tags" chooses', async () => {
  const bundle = zipSync({ 'cnn.tflite': CNN, 'text.task': zipSync({ 'lstm.tflite': LSTM }), 'notes.txt': CNN });
  for (const graph of [undefined, { tags: ['other'] }])
    await expect(read(bundle, { graph })).rejects.toMatchObject({
      code: 'invalid-config',
      reason: expect.stringMatching(/"cnn".*"text\/lstm"/),
      remedy: expect.stringContaining('"tags": ["cnn"]'),
    });
  for (const [tag, name] of Object.entries({ cnn: 'x', 'cnn.tflite': 'x', 'text/lstm': 'ids' }))
    expect(await read(bundle, { graph: { tags: [tag] } })).toMatchObject({
      format: 'TFLite',
      notices: [],
      runnable: { inputs: [{ name }] },
    });
  await expect(read(zipSync({ 'a.tflite': Buffer.from('text') }))).rejects.toThrow('not a TFLite file');
});

test('an unknown operator is named, and "graph" can leave it out', async () => {
  const bytes = readFileSync(SELFIE);
  bytes.write('Elaboration', bytes.indexOf('Convolution2DTransposeBias'));
  await expect(read(bytes)).rejects.toMatchObject({
    code: 'unsupported-model',
    reason: expect.stringContaining('the operator "Elaboration2DTransposeBias"'),
  });
  const { runnable } = await read(bytes, { graph: { fetches: ['conv2d'] } });
  expect(runnable.outputs).toMatchObject([{ name: 'conv2d', shape: [1, 128, 128, 16] }]);
  await expect(read(bytes, { graph: { fetches: ['conv2e'] } })).rejects.toThrow('no tensor "conv2e"');
});

test('a file that is cut off is refused', async () => {
  for (let length = CNN.length - 16; length >= 8; length -= 97)
    await expect(read(CNN.subarray(0, length)), `${length} bytes`).rejects.toMatchObject({ code: 'invalid-model' });
});
