// Hub repositories of checkpoints: what is downloaded for each use, and what a later start finds in the cache.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { pull } from '../../../apps/cli/src/pull';
import { errorOf, runCompiled } from '../../../test/oracles/architectures/run';
import { fileOf, filesOf, inputsOf, tensorsOf, variantNamed } from '../../../test/oracles/architectures/tiny';
import { writeOnnx } from '../../formats/src/onnx/write';
import { fetchModel } from '../../runtime/src/service/fetch-model';
import { nodeStore } from '../src/node/files';
import { ModelStore } from '../src/store';
import { digest, dropAfter, pass } from './host';
import { newStore, REQUEST, setUp } from './starts';

const TOWERS = { image: variantNamed("SigLIP's image tower"), text: variantNamed("SigLIP's text tower") };
const SIGLIP = filesOf(TOWERS.image);
const TOKENISER = { 'tokenizer.json': '{}', 'tokenizer_config.json': '{"model_max_length":12}' };

async function load(source, { store = newStore(), ...settings } = {}) {
  const model = await fetchModel(store, { source, needs: {}, ...settings }, REQUEST);
  await model.sets[0].files.keep();
  return { ...model, files: model.sets[0].files };
}

/** Loads a tower, checks it against transformers, and gives the size of its main file. */
async function loadTower(source, embed, settings = {}) {
  const { runnable, files } = await load(source, { embed, ...settings });
  const { embedding } = await runCompiled(runnable, inputsOf(TOWERS[embed]));
  expect(errorOf(embedding, TOWERS[embed].outputs.embedding)).toBeLessThan(1e-4);
  return files.bytes.length;
}

const weightRequests = (host) =>
  host.requests.splice(0).filter(({ method, url }) => method === 'GET' && url.endsWith('.safetensors'));

test.for(['hf:o/r', 'hf:o/r@COMMIT', 'hf:o/r/model.safetensors'])(
  'each tower of %s is fetched alone, once',
  async (name) => {
    const host = await setUp();
    const source = name.replace('COMMIT', host.push(SIGLIP));
    const loadBoth = () => Promise.all([loadTower(source, 'image'), loadTower(source, 'text')]);
    const sizes = await loadBoth();
    expect(Math.max(...sizes)).toBeLessThan(0.75 * SIGLIP['model.safetensors'].length);
    expect(weightRequests(host).filter(({ headers }) => !/^bytes=\d+-\d+$/.test(headers.range))).toEqual([]);

    host.push({ ...SIGLIP, 'README.md': 'A new commit, with the same weights.' });
    expect([await loadBoth(), weightRequests(host)]).toEqual([sizes, []]);
    host.close();
    expect(await loadBoth()).toEqual(sizes);
  },
);

test('a tower is fetched again when its weights change, and resumes when it is cut off', async () => {
  const host = await setUp();
  const zeros = tensorsOf(TOWERS.image.files['model.safetensors']).map(([name, shape, data]) => [
    name,
    shape,
    data.fill(0),
  ]);
  host.push({ ...SIGLIP, 'model.safetensors': fileOf(zeros) });
  await load('hf:o/r', { embed: 'image' });
  host.push(SIGLIP);
  host.requests.length = 0;
  const isLong = ({ headers }) =>
    -headers.range
      ?.slice(6)
      .split('-')
      .reduce((from, to) => from - to) > 20_000;
  host.faults = Array(20).fill((response, request) => (isLong(request) ? dropAfter(9000)(response) : pass()));
  await loadTower('hf:o/r', 'image');
  expect(weightRequests(host).filter(isLong).length).toBeGreaterThan(1);
});

test('the whole file is fetched from a server with no ranges, and for a hash', async () => {
  const host = await setUp();
  const [commit, whole] = [host.push(SIGLIP), SIGLIP['model.safetensors']];
  expect(await loadTower(`hf:o/r@${commit}`, 'text', { sha256: digest(whole) })).toBe(whole.length);
  host.hasRanges = false;
  expect(await loadTower('hf:o/r', 'image')).toBe(whole.length);
});

test('of a checkpoint in shards, only those of the tower are fetched', async () => {
  const host = await setUp();
  const tensors = tensorsOf(TOWERS.text.files['model.safetensors']);
  const shardOf = (name) =>
    `model-0000${1 + Math.max(0, ['logit', 'text_', 'visio'].indexOf(name.slice(0, 5)))}-of-00003.safetensors`;
  const places = Object.fromEntries(tensors.map(([name]) => [name, shardOf(name)]));
  const shards = Object.values(places).map((shard) => [
    shard,
    fileOf(tensors.filter(([name]) => places[name] === shard)),
  ]);
  const index = JSON.stringify({ metadata: { total_size: 1 }, weight_map: places });
  host.push({
    'config.json': SIGLIP['config.json'],
    'model.safetensors.index.json': index,
    ...Object.fromEntries(shards),
  });
  await loadTower('hf:o/r', 'text');
  expect(host.downloads().filter((name) => name.includes('-of-'))).toEqual([shardOf('logit'), shardOf('text_')]);
  host.close();
  await loadTower('hf:o/r', 'text');
});

test('a mirror holds both towers, each with its own files', async () => {
  const host = await setUp();
  host.push(SIGLIP);
  const [config, mirror] = [join(host.cache, 'towers.json'), join(host.cache, 'mirror')];
  const entries = (make) => Object.fromEntries(Object.keys(TOWERS).map((embed) => [embed, make(embed)]));
  const steps = Object.keys(TOWERS).map((model) => [
    `${model}_run`,
    { use: 'model.run', with: { model }, in: { input: model } },
  ]);
  const pipeline = {
    inputs: entries(() => 'tensor'),
    models: entries((embed) => ({ source: 'hf:o/r', embed })),
    steps: Object.fromEntries(steps),
    outputs: entries((embed) => `${embed}_run.output`),
  };
  writeFileSync(config, JSON.stringify(pipeline));
  await pull(config, mirror, {});
  host.close();
  const store = new ModelStore(nodeStore, { cache: false, mirror: nodeStore.resolve(mirror, 'file:///') });
  for (const embed of Object.keys(TOWERS)) await loadTower('hf:o/r', embed, { store });
});

/** A repository as exporters leave it: the model in onnx/, and all else above. */
async function exported(host) {
  host.push(filesOf(variantNamed('BERT')));
  const { runnable } = await load('hf:o/r');
  const { 'model.safetensors': _, ...sentences } = filesOf(variantNamed("MPNet's sentences, past its farthest bucket"));
  return { ...sentences, ...TOKENISER, 'onnx/model.onnx': writeOnnx(runnable.graph) };
}
const TEXT = { tokeniser: TOKENISER, maxLength: 12, pooling: ['max'] };

test('an architecture that is not read loads from its export, with the same identity when it is cached', async () => {
  const host = await setUp();
  host.push({ ...(await exported(host)), 'config.json': '{"model_type":"electra"}', 'model.safetensors': 'weights' });
  host.downloads();
  for (const _ of ['online', 'offline']) {
    const { format, text, files } = await load('hf:o/r', { needs: { text: true } });
    const identity = [...files.read.keys()].filter((name) => !files.sidecars.has(name));
    expect({ format, text, identity }).toMatchObject({ format: 'ONNX', text: TEXT, identity: ['model.onnx'] });
    expect(host.downloads()).not.toContain('model.safetensors');
    host.close();
  }
});

test('a clone of a repository of exports loads by its folder', async () => {
  const host = await setUp();
  const folder = join(host.cache, 'clone');
  for (const [name, content] of Object.entries(await exported(host))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  expect(await load(folder, { needs: { text: true } })).toMatchObject({ format: 'ONNX', text: TEXT });
});

test('a config that is out of reach is not taken for a missing one', async () => {
  const host = await setUp();
  host.push(filesOf(variantNamed('sentences by the first token, with dense layers')));
  host.faults = Array(50).fill((response, { url }) => url.endsWith('modules.json') && response.writeHead(400).end());
  await expect(load('hf:o/r', { embed: 'text' })).rejects.toThrow(/modules\.json answered 400/);
});
