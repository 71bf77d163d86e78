import { expect, test, vi } from 'vitest';
import { checkpointOf, configsOf, shapesOf, variants } from '../../../test/oracles/vision/tiny-resnet';
import { fetchModel } from '../../runtime/src/service/fetch-model';
import { newStore, REQUEST, setUp, start } from './starts';

const read = (source) => fetchModel(newStore(), { source, needs: {} }, REQUEST);
const named = (...names) => Object.fromEntries(names.map((name) => [name, name]));
const SWIN = { 'config.json': '{"model_type":"swin"}', 'model.safetensors': 'weights' };
const SHARDS = named('model.safetensors.index.json', 'model-00001-of-00002.safetensors');

test.each([
  ['hf:o/r', named('onnx/model_fp16.onnx', 'onnx/model.onnx'), 'onnx/model.onnx'],
  ['hf:o/r', named('README.md', 'yolo #1.onnx'), 'yolo #1.onnx'],
  ['hf:o/r', { ...SHARDS, ...named('model.onnx') }, 'model.onnx'],
  ['hf:o/r/b c/', named('model.onnx', 'b c/net.onnx'), 'b c/net.onnx'],
])('S7: %s with only ONNX files loads, and then does offline: %j', async (source, tree, main) => {
  const host = await setUp();
  const pinned = source.replace('o/r', `o/r@${host.push(tree)}`);
  expect([await start(source), await start(pinned)]).toEqual([main, main]);
  host.close();
  expect([await start(source), await start(pinned)]).toEqual([main, main]);
});

test('S7: an export in onnx/ has the configs above it, unless it has its own', async () => {
  const host = await setUp();
  host.push(named('onnx/model.onnx', 'onnx/config.json', 'config.json', 'preprocessor_config.json'));
  const load = () => start('hf:o/r', { beside: ['config.json', 'preprocessor_config.json'] });
  const expected = 'onnx/model.onnx onnx/config.json preprocessor_config.json';
  expect([await load(), await load()]).toEqual([expected, expected]);
  host.close();
  expect(await load()).toBe(expected);
});

test.each([
  ['another architecture', 'hf:o/r', SWIN, 'unsupported-model', /"swin".*ViT.*Export the model to ONNX/],
  [
    'its export',
    'hf:o/r',
    { ...SWIN, ...named('onnx/a.onnx') },
    'unsupported-model',
    'repository: "hf:o/r/onnx/a.onnx"',
  ],
  [
    'shards of another architecture',
    'hf:o/r',
    { ...SHARDS, 'config.json': SWIN['config.json'] },
    'unsupported-model',
    '"swin"',
  ],
  ['a shard', 'hf:o/r/model-00001-of-00002.safetensors', SHARDS, 'invalid-config', 'Name its folder'],
  ['several exports', 'hf:o/r', named('a.onnx', 'b.onnx'), 'download-failed', '"a.onnx", "b.onnx". Name one'],
  ['a pickle', 'hf:o/r', named('pytorch_model.bin'), 'download-failed', 'export the model to ONNX'],
  ['a wrong file', 'hf:o/r/b.onnx', named('a.onnx'), 'download-failed', 'has "hf:o/r/a.onnx"'],
  ['a wrong revision', 'hf:o/r@v9/a.onnx', named('a.onnx'), 'download-failed', 'Check the revision'],
])('S7: the remedy for %s comes before any weights', async (_, source, tree, code, words) => {
  const host = await setUp();
  host.push(tree);
  const error = await read(source).catch((thrown) => thrown);
  expect(error.code).toBe(code);
  expect(error.message).toMatch(words);
  const wanted = source.includes('@') ? ['a.onnx'] : 'config.json' in tree ? ['config.json'] : [];
  expect(host.downloads()).toEqual(wanted);
});

test('S7: a gated repository says how to get access, and loads with a token', async () => {
  const host = Object.assign(await setUp(), { isGated: true });
  const [variant] = variants;
  const configs = Object.entries(configsOf(variant)).map(([name, json]) => [name, JSON.stringify(json)]);
  host.push({ ...Object.fromEntries(configs), 'model.safetensors': checkpointOf(shapesOf(variant)) });
  await expect(read('hf:o/r')).rejects.toThrow(`gated: ask for access at ${host.url}/o/r, and set HF_TOKEN`);
  host.downloads();
  vi.stubEnv('HF_TOKEN', 'test-token');
  expect((await read('hf:o/r')).format).toBe('safetensors');
  expect(host.downloads()).toEqual(['config.json', 'preprocessor_config.json', 'model.safetensors']);
});
