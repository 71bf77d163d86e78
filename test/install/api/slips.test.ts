// The slips of a first program in JavaScript, where no compiler catches them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces, similarity } from 'inferloom/faces';
import { cluster, Matcher, nameFaces, openGallery, serverGallery } from 'inferloom/gallery';
import { createServer } from 'inferloom/server';
import { classify } from 'inferloom/vision';
import { expect, onTestFinished, test } from 'vitest';
import { expectError, faceOf, scratchFolder } from '../../../packages/faces/test/support';

const folder = scratchFolder();
const CONFIG = { inputs: { image: 'image' }, steps: {}, outputs: { width: 'image.width' } };

test.each([
  [() => faces({ minConfidence: 0.5 }), '"minScore"'],
  [() => faces('yunet.onnx'), 'The options are "yunet.onnx"'],
  [() => classify({ model: 'mine' }), '"classifier"'],
  [() => classify(3), 'The options are 3'],
  [() => openGallery(join(folder, 'people.json'), { treshold: 0.5 }), 'Did you mean "threshold"?'],
  [() => new Matcher({ space: 'sface', treshold: 0.5 }), 'Did you mean "threshold"?'],
  [() => cluster([], { falseMatchRate: 0.1 }), 'no option "falseMatchRate"'],
  [() => nameFaces([], {}, { onName() {} }).next(), 'Did you mean "onNamed"?'],
  [() => serverGallery({ url: 'http://localhost', timeout: 5 }), 'Did you mean "timeoutMs"?'],
  [() => createServer({ pipelines: [] }), '"inferloom/server/node"'],
  [() => createPipeline(CONFIG, { backend: 'gpu' }), 'Did you mean "webgpu"?'],
])('a wrong option is refused by name: %s', (call, part) => expectError(call, 'invalid-options', part));

test('similarity refuses what is no embedding, and never scores it', async () => {
  const face = faceOf(1);
  const saved = JSON.parse(JSON.stringify(Float32Array.from(face.embedding)));
  for (const wrong of [face, saved, null, undefined, 'text']) {
    await expectError(() => similarity(wrong, wrong), 'invalid-input', 'not a list of numbers');
    await expectError(() => similarity(face.embedding, wrong), 'invalid-input', 'not a list of numbers');
  }
});

test("a preset's name, a file's content or a model in a config's place is told apart", async () => {
  const model = join(folder, 'model.onnx');
  writeFileSync(model, Uint8Array.of(8, 0));
  const text = JSON.stringify(CONFIG);
  for (const [config, part] of [
    ['faces', 'pass faces()'],
    [text, "a file's content"],
    ['inputs: {}\nsteps: {}\n', "a file's content"],
    [Buffer.from(text), "a file's content"],
    [model, 'is a model'],
  ]) {
    await expectError(() => createPipeline(config), 'invalid-config', part);
  }
});

test('a picture in bare base64 gets a short message', async () => {
  const pipeline = await createPipeline(CONFIG);
  onTestFinished(() => pipeline.dispose());
  const error = await pipeline.run({ image: Buffer.alloc(100_000, 7).toString('base64') }).catch((thrown) => thrown);
  expect(error.remedy).toContain('data: URL');
  expect(`${error.message}${error.cause?.message}`.length).toBeLessThan(300);
});

test('no dependency asks for a later Node than the package does', () => {
  const read = (path) => JSON.parse(readFileSync(new URL(`../../../${path}package.json`, import.meta.url), 'utf8'));
  const leastMajor = ({ engines }) => Number(engines?.node?.match(/\d+/)?.[0] ?? 0);
  const own = read('');
  const later = Object.keys(own.dependencies).filter(
    (name) => leastMajor(read(`node_modules/${name}/`)) > leastMajor(own),
  );
  expect(later).toEqual([]);
});
