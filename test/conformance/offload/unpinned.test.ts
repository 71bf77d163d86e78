// M13: a model with no hash, which may differ between the two sides.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { tinyModels } from '../../support/tiny-models';
import { oneModel } from '../helpers.js';
import { create, pathOf, serve, timesModel, write } from './support';

const hashOf = (bytes) => createHash('sha256').update(bytes).digest('hex');
/** Two megabytes of `doc_string` (field 6). */
const PADDING = Buffer.concat([Buffer.of(0x32, 0x80, 0x80, 0x80, 0x01), Buffer.alloc(2 ** 21, ' ')]);
const [double, triple] = [2, 3].map((factor) => readFileSync(timesModel(factor).source));
const [largeDouble, largeTriple] = [double, triple].map((bytes) => Buffer.concat([bytes, PADDING]));
const FILES = {
  '/2.onnx': double,
  '/3.onnx': triple,
  '/servers.onnx': largeDouble,
  '/large-2.onnx': largeDouble,
  '/large-3.onnx': largeTriple,
};

function layers(folder, change = (weights) => weights) {
  const models = tinyModels();
  mkdirSync(pathOf(folder));
  write(`${folder}/weights.bin`, change(models['layers/weights.bin']));
  return write(`${folder}/model.json`, models['layers/model.json']);
}

const downloads = [];
const host = createServer(({ url }, response) => {
  downloads.push(url);
  response.writeHead(FILES[url] ? 200 : 404).end(FILES[url]);
});
let [origin, url] = [];
beforeAll(async () => {
  await once(host.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${host.address().port}`;
  vi.stubEnv('INFERLOOM_CACHE', pathOf('cache'));
  const models = { small: pathOf('times-2.onnx'), large: `${origin}/servers.onnx`, layers: layers('served') };
  ({ url } = await serve(Object.fromEntries(Object.entries(models).map(([name, model]) => [name, oneModel(model)]))));
});
beforeEach(() => void downloads.splice(0));
afterAll(() => void host.close());

const open = (name, model, runOn = 'server') =>
  create({ ...oneModel(model), name }, { server: { url, fallback: 'local' }, runOn: { net: runOn }, cache: false });
const firstOf = async (pipeline) => (await pipeline.run({ x: [[1, 2, 3]] })).y.data[0];
const naming = (...parts) => ({ code: 'server-mismatch', message: expect.stringMatching(parts.join('.*')) });

test.for([
  ['a file', (factor) => pathOf(`times-${factor}.onnx`), 'times-3.onnx'],
  ['bytes', (factor) => new Uint8Array(FILES[`/${factor}.onnx`]), 'the data given'],
  ['a small download', (factor) => `${origin}/${factor}.onnx`, '/3.onnx'],
])('%s is compared, and a difference names both', async ([, sourceOf, name]) => {
  expect(await firstOf(await open('small', sourceOf(2)))).toBe(2);
  await expect(open('small', sourceOf(3))).rejects.toMatchObject(
    naming(name, 'times-2.onnx', hashOf(triple), hashOf(double)),
  );
});

test('other weights beside the same model.json are a difference', async () => {
  const retrained = layers('retrained', (weights) => weights.toReversed());
  await expect(open('layers', retrained)).rejects.toMatchObject(naming('retrained', 'model.json on the server'));
});

test('so is another way of reading the same file', async () => {
  await expect(open('small', { source: pathOf('times-2.onnx'), normaliser: 'skip' })).rejects.toMatchObject(
    naming('"normaliser" is "skip" here, and "apply" on the server'),
  );
});

test("a large model is never downloaded: it has the server's address, or a hash is asked for", async () => {
  expect(await firstOf(await open('large', `${origin}/servers.onnx`))).toBe(2);
  await expect(open('large', `${origin}/large-3.onnx`)).rejects.toMatchObject(
    naming('/large-3.onnx here', 'servers.onnx on the server', hashOf(largeDouble), '"sha256"'),
  );
  expect(await firstOf(await open('large', { source: `${origin}/large-2.onnx`, sha256: hashOf(largeDouble) }))).toBe(2);
  expect(downloads).toEqual([]);
});

test('auto loads such a model here, even on a small device, and so compares it', async ({ onTestFinished }) => {
  vi.stubEnv('OFFLOAD_DEVICE', JSON.stringify({ deviceMemory: 1e-6 }));
  onTestFinished(() => void vi.stubEnv('OFFLOAD_DEVICE', undefined));
  await expect(open('large', `${origin}/large-3.onnx`, 'auto')).rejects.toMatchObject(
    naming('/large-3.onnx', 'servers.onnx', hashOf(largeTriple), hashOf(largeDouble)),
  );
});
