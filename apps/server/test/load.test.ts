import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { createServer } from 'inferloom/server';
import { runtime } from 'inferloom/server/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tinyModels } from '../../../test/support/tiny-models';
import { startServer as startFileServer } from '../../cli/test/server';
import { CONFIGS, eventually, workshop } from './support';

const { serve, write, path, lines } = workshop();
const server = await serve('-c obey.json -c affine.json --workers 1 --concurrency 1 --max-queue 2');

/** Orders that wait for `release`, with a diary of their own. */
function gate(name) {
  return {
    order: (tag, more) => ({ order: { tag, diary: path(`${name}.txt`), until: path(`${name}.open`), ...more } }),
    diary: () => lines(`${name}.txt`),
    release: () => write(`${name}.open`),
  };
}
const LATE = { status: 504, error: { code: 'deadline-exceeded' } };
const loadIs = (on, load) => eventually(async () => expect(await on.get('/pipelines/obey')).toMatchObject(load));

test('a full queue answers 429 with Retry-After, and holds up neither health checks nor another pipeline', async () => {
  const { order, release } = gate('queue');
  const taken = [1, 2, 3].map((tag) => server.run('obey', order(tag)));
  await loadIs(server, { running: 1, waiting: 2 });
  const refused = await server.run('obey', order(4));
  expect(refused).toMatchObject({ status: 429, error: { code: 'overloaded' } });
  expect(refused.headers.get('retry-after')).toMatch(/^[1-9]\d*$/);
  expect(await server.get('/v2/health/ready')).toEqual({ ready: true });
  expect((await server.run('affine', { x: [[1, 2, 3]] })).status).toBe(200);
  release();
  expect((await Promise.all(taken)).map(({ outputs }) => outputs.tag)).toEqual([1, 2, 3]);
});

test('a request that waits past its deadline never starts', async () => {
  const { order, diary, release } = gate('waits');
  const running = server.run('obey', order('a'));
  await eventually(() => expect(diary()).toEqual(['start a']));
  expect(await server.run('obey', order('b'), { headers: { 'x-timeout-ms': '20' } })).toMatchObject(LATE);
  release();
  expect((await running).status).toBe(200);
  await loadIs(server, { running: 0, waiting: 0 });
  expect(diary()).toEqual(['start a']);
});

test('no work is done for a client that has gone', async () => {
  const { order, diary } = gate('gone');
  const [first, second] = [new AbortController(), new AbortController()];
  server.run('obey', order('a'), { signal: first.signal }).catch(() => {});
  await eventually(() => expect(diary()).toEqual(['start a']));
  server.run('obey', order('b'), { signal: second.signal }).catch(() => {});
  await loadIs(server, { waiting: 1 });
  second.abort();
  await loadIs(server, { waiting: 0 });
  first.abort();
  await loadIs(server, { running: 0 });
  expect(diary()).toEqual(['start a', 'abort a']);
  expect(await server.logged(({ code }) => code === 'cancelled')).toMatchObject({ status: 499 });
});

test('a worker that crashes costs only its own request, and is replaced', async () => {
  const own = await serve('-c obey.json --workers 2 --concurrency 1');
  const [doomed, sound] = [gate('doomed'), gate('sound')];
  const crash = own.run('obey', doomed.order('x', { crash: true }));
  await loadIs(own, { running: 1 });
  const others = [1, 2, 3].map((tag) => own.run('obey', sound.order(tag)));
  await loadIs(own, { running: 2, waiting: 2 });
  // The new worker must run what the old one ran, whatever has become of the file.
  write('obey.json', 'steps: [');
  doomed.release();
  expect(await crash).toMatchObject({ status: 500, error: { code: 'worker-failed' } });
  await loadIs(own, { workers: 2, running: 2 });
  write('obey.json', JSON.stringify(CONFIGS.obey));
  sound.release();
  expect((await Promise.all(others)).map(({ outputs }) => outputs.tag)).toEqual([1, 2, 3]);
  await own.logged('worker-died');
});

test('SIGTERM answers what is in flight and in the queue, then exits', async () => {
  const own = await serve('-c obey.json --workers 1 --concurrency 1');
  const { order, release } = gate('drain');
  const taken = [1, 2].map((tag) => own.run('obey', order(tag)));
  await loadIs(own, { running: 1, waiting: 1 });
  const exited = own.stop();
  await own.logged('draining');
  expect(
    await fetch(`${own.url}/v2/health/ready`).then(
      ({ status }) => status,
      () => 'refused',
    ),
  ).toBeOneOf([503, 'refused']);
  release();
  expect((await Promise.all(taken)).map(({ status }) => status)).toEqual([200, 200]);
  expect([await exited, own.stderr()]).toEqual([0, '']);
});

test('a reload drops no request, and a bad config leaves the old one serving', async () => {
  const named = (output) => JSON.stringify({ ...CONFIGS.obey, name: 'obey', outputs: { [output]: 'done.tag' } });
  write('live.json', named('old'));
  const own = await serve('-c live.json --workers 1 --watch --timeout-ms 600000');
  const { order, release } = gate('reload');
  const slow = own.run('obey', order('slow'));
  const seen = [];
  let isDone = false;
  const traffic = (async () => {
    while (!isDone) {
      seen.push(Object.keys((await own.run('obey', { order: {} })).outputs ?? { failed: 1 })[0]);
      // Unbroken traffic would starve the reloads on two cores.
      await sleep(5);
    }
  })();
  const seenNext = (count = seen.length) => eventually(() => expect(seen.length).toBeGreaterThan(count + 2));

  write('live.json', named('old').replace('test.obey', 'test.obay'));
  expect((await own.logged('reload-failed')).message).toMatch(/live\.json:1:.*Did you mean "test\.obey"/);
  await seenNext();
  write('live.json', named('new'));
  await own.logged('reloaded');
  await seenNext();
  const from = own.log.length;
  own.child.kill('SIGHUP');
  await own.logged('reloaded', from);
  await seenNext();
  isDone = true;
  await traffic;
  release();
  expect([...new Set(seen)]).toEqual(['old', 'new']);
  expect((await slow).outputs).toEqual({ old: 'slow' });
});

test.each([
  ['a config with a slip', () => '-c affine.json --run-on z=server', /no step/],
  ['a port that is taken', () => `-c affine.json --port ${new URL(server.url).port}`, /is in use/],
  ['two pipelines of one name', () => '-c affine.json -c affine.json --workers 1', /Two pipelines are named "affine"/],
])('%s is one line and exit 1', async (_, flags, message) => {
  const { message: told } = await serve(flags()).catch((error) => error);
  expect(told).toMatch(/^The server exited with 1: error \([\w-]+\): .*\n$/);
  expect(told).toMatch(message);
});

/** The app as a user mounts it, with no socket. */
function mount(options) {
  const own = createServer({ runtime, ...options });
  const app = new Hono().route('/ml', own.app);
  const run = async (name, inputs, headers = {}) => {
    const init = { method: 'POST', body: JSON.stringify(inputs), headers };
    const response = await app.request(`/ml/pipelines/${name}/run`, init);
    return { status: response.status, ...(await response.json()) };
  };
  return { own, app, run };
}

test('a deadline stops a request that runs', async () => {
  const { order, diary } = gate('deadline');
  const { own, run } = mount({ pipelines: [{ config: path('obey.json'), workers: 1 }] });
  onTestFinished(own.close);
  await own.ready;
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const running = run('obey', order('a'), { 'x-timeout-ms': '29000' });
  await eventually(() => expect(diary()).toEqual(['start a']));
  // The deadline comes now, since a short one could pass before the step had started.
  const [expire] = timers.mock.calls.find(([, ms]) => ms === 29_000);
  expire();
  expect(await running).toMatchObject(LATE);
  await eventually(() => expect(diary()).toEqual(['start a', 'abort a']));
});

test('while its models load it is alive, not ready, and says when to come back', async () => {
  const asked = new EventTarget();
  const files = await startFileServer({
    '/affine.onnx': (response) => asked.dispatchEvent(Object.assign(new Event('get'), { response })),
  });
  const config = { ...CONFIGS.affine, name: 'affine', models: { net: `${files.url}/affine.onnx` } };
  const { own, app, run } = mount({ pipelines: [{ config, workers: 1, options: { cache: false } }] });
  const [{ response }] = await once(asked, 'get');
  expect([(await app.request('/ml/v2/health/live')).status, (await app.request('/ml/v2/health/ready')).status]).toEqual(
    [200, 503],
  );
  expect((await app.request('/ml/pipelines')).headers.get('retry-after')).toBe('1');
  response.end(tinyModels()['affine.onnx']);
  await own.ready;
  expect((await run('affine', { x: [[1, 2, 3]] })).outputs.y.data).toEqual([3, 5, 7]);
  await own.close();
  expect((await run('affine', { x: [[1, 2, 3]] })).status).toBe(503);
  files.close();
});

test('concurrent requests share batches, and each gets its own result', async () => {
  const records = [];
  const { own, run } = mount({
    pipelines: [{ config: path('affine.json'), workers: 1 }],
    onRequest: (record) => records.push(record),
  });
  await own.ready;
  // Only quick requests are sent to a worker together, and on a busy machine none is quick.
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 0.001));
  onTestFinished(() => clock.mockRestore());
  const answers = await Promise.all(
    Array.from({ length: 100 }, (_, i) => run('affine', { x: i === 4 ? [[1]] : [[i, 0, -i]] })),
  );
  await own.close();
  expect(answers.map(({ outputs, error }) => outputs?.y.data ?? error.code)).toEqual(
    answers.map((_, i) => (i === 4 ? 'tensor-mismatch' : [2 * i + 1, 1, 1 - 2 * i])),
  );
  const batches = records.reduce((sum, { timings }) => sum + (timings?.models.net.calls ?? 0), 0);
  expect(batches).toBeLessThan(60);
});

test('when no worker will start, requests get 503 until one does', async () => {
  write('brief.onnx', tinyModels()['affine.onnx']);
  const { steps, inputs } = CONFIGS.affine;
  const config = {
    ...CONFIGS.obey,
    name: 'brief',
    inputs: { ...inputs, order: 'json' },
    models: { net: path('brief.onnx') },
    steps: { ...steps, ...CONFIGS.obey.steps },
  };
  const events = [];
  const { own, app, run } = mount({ pipelines: [{ config, workers: 1 }], onEvent: ({ event }) => events.push(event) });
  await own.ready;
  rmSync(path('brief.onnx'));
  const send = async (order) => (await run('brief', { x: [[1, 2, 3]], order })).status;
  expect([await send({ crash: true }), await send({}), (await app.request('/ml/v2/health/ready')).status]).toEqual([
    500, 503, 503,
  ]);
  expect(events).toEqual(['worker-died', 'worker-not-started']);
  write('brief.onnx', tinyModels()['affine.onnx']);
  await eventually(async () => expect(await send({})).toBe(200));
  await own.close();
});
