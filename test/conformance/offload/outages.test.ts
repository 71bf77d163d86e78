import { readFileSync, writeFileSync } from 'node:fs';
import type { RemoteServer } from 'inferloom';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { startServer } from '../../../apps/cli/test/server';
import { needs } from '../../support/paths';
import { create, oneModel, pathOf, serve, timedRun, timesModel, where } from './support';

const double = timesModel(2);
const patiently = { timeout: 30_000, interval: 20 };

let server: RemoteServer;
beforeAll(async () => {
  const { url } = await serve({ where: where(), model: oneModel(double) }, '--token', 'first', '--token', 'second');
  server = { url, token: 'first' };
});

const sideOf = async (pipeline, task = {}, options = {}) => (await pipeline.run({ task }, options)).side;
const notesIn = (file) => () => readFileSync(file, { encoding: 'utf8', flag: 'a+' });

test("an abort reaches the server's step, and is no outage", async () => {
  const pipeline = await create(where(), { server: { ...server, fallback: 'local' } });
  const [hang, stop] = [pathOf('aborted'), new AbortController()];
  const run = sideOf(pipeline, { hang }, { signal: stop.signal });
  await expect.poll(notesIn(hang), patiently).toBe('started\n');
  stop.abort(new Error('Enough'));
  await expect(run).rejects.toThrow('Enough');
  // Well before its deadline would stop it.
  await expect.poll(notesIn(hang), { ...patiently, timeout: 5000 }).toBe('started\nstopped\n');

  await expect(sideOf(pipeline, { fail: 'Out of cheese' })).rejects.toMatchObject({
    code: 'step-failed',
    message: expect.stringMatching(/step "probe": Out of cheese/),
  });
  expect(await sideOf(pipeline)).toBe('server');
});

test('a token function is asked for each request, and a refusal is no reason to fall back', async () => {
  const tokens = ['first', 'second', 'stale'];
  const token = async () => tokens.shift() ?? Promise.reject(new Error('Signed out'));
  const pipeline = await create(where(), { server: { ...server, token, fallback: 'local' } });
  expect(await sideOf(pipeline)).toBe('server');
  await expect(sideOf(pipeline)).rejects.toMatchObject({ code: 'unauthorised', reason: 'The token is not accepted.' });
  await expect(sideOf(pipeline)).rejects.toMatchObject({ code: 'unauthorised', reason: 'Signed out.' });
});

test('an answer that ends at its headers is an outage', async ({ onTestFinished }) => {
  const cut = (response) => response.socket.end('HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n');
  const { url, close } = await startServer({ '/offload': cut });
  onTestFinished(close);
  expect(await sideOf(await create(where(), { server: { url, fallback: 'local' } }))).toBe('local');
});

describe('a slow server', () => {
  const slow = () => ({ ...server, timeoutMs: 1500 });

  test('fails the run, and its step is stopped', async (context) => {
    needs(context, 'slow');
    const [pipeline, hang] = [await create(where(), { server: slow() }), pathOf('slow')];
    await expect(sideOf(pipeline, { hang })).rejects.toMatchObject({
      code: 'server-unavailable',
      message: expect.stringContaining('1500 ms'),
    });
    await expect.poll(notesIn(hang), patiently).toBe('started\nstopped\n');
    expect(await sideOf(pipeline)).toBe('server');
  });

  test('with a fallback, the run is made here, and a later one goes back', async (context) => {
    needs(context, 'slow');
    const [onPlacement, onSend, hang] = [vi.fn(), vi.fn(), pathOf('slow-with-fallback')];
    const pipeline = await create(where(), { server: { ...slow(), fallback: 'local' }, onPlacement, onSend });
    expect(await sideOf(pipeline, { hang })).toBe('local');
    expect(onSend, 'the handshake, and the request that got no answer').toHaveBeenCalledTimes(2);
    expect(onSend.mock.lastCall[0]).toBeGreaterThan(hang.length);
    expect(pipeline.placements).toEqual([{ step: 'probe', on: 'local', reason: expect.stringContaining('1500 ms') }]);
    writeFileSync(`${hang}.over`, '');
    await expect.poll(() => sideOf(pipeline, { hang }), patiently).toBe('server');
    expect(onPlacement.mock.calls.map(([{ on }]) => on)).toEqual(['local', 'server']);
  });
});

test('a server that is down at load is an error, or with a fallback is found later', async (context) => {
  needs(context, 'slow');
  const { url, stop } = await serve({ where: where() });
  await stop();
  await expect(create(where(), { server: { url } })).rejects.toMatchObject({
    code: 'server-unavailable',
    message: expect.stringMatching(/could not be reached: connect ECONNREFUSED/),
  });
  const pipeline = await create(where(), { server: { url, fallback: 'local' } });
  expect([pipeline.placements[0].on, await sideOf(pipeline)]).toEqual(['local', 'local']);
  await serve({ where: where() }, '--port', new URL(url).port);
  await expect.poll(() => sideOf(pipeline), patiently).toBe('server');
});

describe('auto', () => {
  test('stays here when no server is named, where "server" is an error', async () => {
    const pipeline = await create(where('auto'));
    expect(pipeline.placements).toEqual([{ step: 'probe', on: 'local', reason: 'No server is named.' }]);
    await expect(create(where())).rejects.toMatchObject({ code: 'invalid-options', where: { step: 'probe' } });
  });

  test.for([
    [{ connection: { saveData: true } }, /asks to save data/],
    [{ deviceMemory: 1e-6 }, /1 MB of model is too much for a device with 0.000001 GB/],
  ])('on a device with %j, leaves the model to the server', async ([device, reason], { onTestFinished }) => {
    vi.stubEnv('OFFLOAD_DEVICE', JSON.stringify(device));
    onTestFinished(() => void vi.unstubAllEnvs());
    const pipeline = await create(oneModel(pathOf('absent.onnx'), 'auto'), { server });
    expect(pipeline.placements).toEqual([{ step: 'net', on: 'server', reason: expect.stringMatching(reason) }]);
    expect((await timedRun(pipeline, { x: [[1, 2, 3]] })).network.requests).toBe(1);
  });

  test.for([
    ['server', { local: 700 }],
    ['local', { server: 700 }],
  ])('times both sides, and keeps to %s when that is faster', async ([faster, ms], context) => {
    needs(context, 'slow');
    const onPlacement = vi.fn();
    const pipeline = await create(where('auto'), { server, onPlacement });
    expect(pipeline.placements[0].reason).toContain('Both sides are being timed');
    const sides = [];
    while (sides.length < 6) sides.push(await sideOf(pipeline, { ms }));
    expect(sides).toEqual(['local', 'local', 'server', 'server', faster, faster]);
    const reason = expect.stringMatching(/^An item takes [\d.]+ ms here, and [\d.]+ ms on the server/);
    expect(pipeline.placements).toEqual([{ step: 'probe', on: faster, reason }]);
    expect(onPlacement.mock.calls.map(([{ on }]) => on)).toEqual([...new Set(['server', faster])]);
  });
});
