import { expect, onTestFinished, test, vi } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { schedule } from '../../../compiler/src/schedule/schedule';
import { targetOf } from '../../../compiler/src/wasm/emit/target';
import { compiledOnWasm } from '../../../engines/src/compiled/entry';
import { candidatesFrom } from '../../../engines/src/table';
import { always, digest, hangUp, startHost } from '../../../store/test/host';
import { Models } from './models';

vi.mock('../../../compiler/src/schedule/schedule', { spy: true });

/** Each of its outputs is `weight` times the sum of its 8 inputs. */
function modelFile(weight) {
  const graph = new GraphBuilder();
  const weights = graph.constant(new Float32Array(64).fill(weight), [8, 8, 1, 1]);
  graph.output('y', graph.op('Conv', [graph.input('x', ['n', 8, 1, 1]), weights]), ['n', 8, 1, 1]);
  return graph.finish().bytes;
}

async function setUp() {
  const host = await startHost({ '/net.onnx': modelFile(1), '/labels.txt': 'a\nb' });
  onTestFinished(host.close);
  const [entries, reads] = [new Map(), []];
  const cache = {
    get: async (key) => reads.push(key) && entries.get(key)?.slice(),
    put: async (key, ...pieces) =>
      !cache.refuses(key) && entries.set(key, new Uint8Array(Buffer.concat(pieces))) && true,
    delete: async (key) => void entries.delete(key),
    keys: async () => [...entries.keys()],
    refuses: () => false,
  };
  const store = { resolve: (url) => new URL(url), show: String, cache, hub: { endpoint: host.url } };
  const compiledKeys = () => [...entries.keys()].filter((key) => key.includes('inferloom-compiled'));

  /** Loads the model and runs it once. */
  async function visit({ build = 'one', threads = 1, target, settings, before = [], ...model } = {}) {
    const startHelper = () => ({ postMessage() {} });
    const candidates = candidatesFrom(() => [...before, compiledOnWasm({ threads, target, startHelper })]);
    const prepared = { plan: {}, settings: { backend: 'auto', cache: true, ...settings }, baseOf: () => host.url };
    const progress = [];
    const models = new Models(prepared, { store, candidates, build }, (event) => progress.push(event));
    for (const log of [reads, host.requests]) log.length = 0;
    vi.mocked(schedule).mockClear();
    const planned = { source: `${host.url}/net.onnx`, needs: { identity: true }, ...model };
    const kept = compiledKeys();
    const loaded = await models.open('net', planned, new AbortController().signal, false);
    const x = { type: 'float32', shape: [1, 8, 1, 1], data: new Float32Array(8).fill(1) };
    const { y } = await loaded.run({ x }, ['y']);
    expect(compiledKeys(), 'nothing is written before the first result').toEqual(kept);
    models.artifacts?.writeSoon();
    await models.artifacts?.written;
    return { y: y.data[0], isCompiled: vi.mocked(schedule).mock.calls.length > 0, loaded, progress, models };
  }
  return { host, cache, entries, reads, compiledKeys, visit };
}

test('a second visit neither reads the model nor compiles it, and knows as much of it', async () => {
  const { host, reads, visit } = await setUp();
  const labels = `${host.url}/labels.txt`;
  expect(await visit({ labels })).toMatchObject({ y: 8, isCompiled: true });
  const { loaded, progress, models: _, ...second } = await visit({ labels });
  expect(second).toEqual({ y: 8, isCompiled: false });
  expect(loaded).toMatchObject({ format: 'ONNX', labels: ['a', 'b'], identity: digest(modelFile(1)), batched: true });
  const total = modelFile(1).length;
  expect(progress).toContainEqual({ model: 'net', file: 'net.onnx', loaded: total, total, cached: true });
  expect(reads.filter((key) => !key.includes('inferloom-'))).toEqual([]);
  expect(host.requests.map(({ method }) => method)).toEqual(['HEAD', 'HEAD']);

  host.files['/labels.txt'] = 'c\nd';
  expect((await visit({ labels })).loaded.labels).toEqual(['c', 'd']);
});

test('a pinned model makes no request, and a new file or commit is compiled anew', async () => {
  const { host, visit } = await setUp();
  const sha256 = digest(modelFile(1));
  await visit({ sha256 });
  expect([(await visit({ sha256 })).isCompiled, host.requests]).toEqual([false, []]);

  for (const source of [`${host.url}/net.onnx`, 'hf:o/r/net.onnx']) {
    for (const weight of [2, 3]) {
      host.files['/net.onnx'] = modelFile(weight);
      host.push({ 'net.onnx': modelFile(weight) });
      expect(await visit({ source })).toMatchObject({ y: 8 * weight, isCompiled: true });
      expect(await visit({ source })).toMatchObject({ y: 8 * weight, isCompiled: false });
    }
  }
});

test('with its server out of reach, the cached file is compiled, and the entry is not written again', async () => {
  const { host, cache, compiledKeys, visit } = await setUp();
  await visit();
  const keys = compiledKeys();
  [host.faults, cache.refuses] = [always(hangUp), () => true];
  expect([(await visit()).y, compiledKeys()]).toEqual([8, keys]);
});

test('a file that appears beside the model is noticed', async () => {
  const { host, visit } = await setUp();
  const needs = { labels: true };
  await visit({ needs });
  expect(await visit({ needs })).toMatchObject({ isCompiled: false, loaded: { labels: undefined } });
  host.files['/config.json'] = JSON.stringify({ id2label: { ...[...'abcdefgh'] } });
  expect((await visit({ needs })).loaded.labels).toEqual([...'abcdefgh']);
});

test('an entry serves only its own threads, processor, settings and build, and a new build removes the old', async () => {
  const { compiledKeys, visit } = await setUp();
  await visit();
  const count = compiledKeys().length;
  const plain = targetOf(false);
  const others = [
    { threads: 2 },
    { target: { ...plain, dots: [{ ...plain.dots[0], largestWeight: 64 }, ...plain.dots] } },
    { shapes: { x: [1, 8, 1, 1] } },
    { needs: { identity: true, ranges: { [digest(modelFile(1))]: { x: [0, 1] } } } },
  ];
  for (const other of others) expect((await visit(other)).isCompiled).toBe(true);
  for (const other of [{}, ...others]) expect((await visit(other)).isCompiled).toBe(false);
  expect((await visit({ build: 'two' })).isCompiled).toBe(true);
  expect(compiledKeys()).toHaveLength(count);
});

test('an entry that is changed, cut or missing is compiled again and replaced', async () => {
  const { entries, compiledKeys, visit } = await setUp();
  await visit();
  const damages = [
    (key) => (entries.get(key)[entries.get(key).length >> 1] ^= 1),
    (key) => entries.set(key, entries.get(key).slice(0, -1)),
    (key) => entries.delete(key),
  ];
  for (const key of compiledKeys()) {
    for (const damage of damages) {
      damage(key);
      expect(await visit()).toMatchObject({ y: 8, isCompiled: true });
    }
  }
  expect((await visit()).isCompiled).toBe(false);
});

test('nothing is kept with the cache off, when it is full, or for a file that has no version', async () => {
  const { host, cache, entries, compiledKeys, visit } = await setUp();
  await visit({ settings: { cache: false } });
  expect(entries.size).toBe(0);
  for (const refused of [/compiled=.*\.0$/, /compiled=one\.\w+$/]) {
    cache.refuses = (key) => refused.test(key);
    expect([(await visit()).y, compiledKeys()]).toEqual([8, []]);
  }
  cache.refuses = () => false;
  host.validators = () => ({});
  expect([(await visit()).y, compiledKeys()]).toEqual([8, []]);
});

test('a stored model that is slow is read for the GPU, whose tuning is kept for the next visit', async (context) => {
  const { visit } = await setUp();
  await visit();
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
  context.onTestFinished(() => clock.mockRestore());
  const tunings = [];
  async function open({ inputs, outputs, graph }) {
    const weight = new Float32Array(new Uint8Array([...graph.constants.values()][0].bytes).buffer)[0];
    async function run() {
      now -= 99;
      return { y: { data: Array(8).fill(8 * weight) } };
    }
    return { inputs, outputs, run, batched: true, device() {}, tuning: tunings[tunings.push({ choices: {} }) - 1] };
  }
  const gpu = {
    format: 'onnx',
    backend: 'webgpu',
    findDevice: async () => {},
    start: async () => ({ engine: { open } }),
  };
  async function move() {
    const { loaded, models, isCompiled } = await visit({ before: [gpu] });
    const x = { type: 'float32', shape: [1, 8, 1, 1], data: new Float32Array(8).fill(1) };
    await vi.waitUntil(() => loaded.run({ x }, ['y']).then(() => models.onGpu.has('net')), 60_000);
    await vi.waitUntil(() => tunings.at(-1).onChange, 60_000);
    expect(isCompiled).toBe(false);
    return models;
  }

  const { artifacts } = await move();
  tunings[0].choices.small = { style: 'wide' };
  tunings[0].onChange();
  artifacts.writeSoon();
  await artifacts.written;
  await move();
  expect(tunings[1].choices).toEqual({ small: { style: 'wide' } });
});
