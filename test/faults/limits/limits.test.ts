// Each limit of docs/reference/limits.md, from both sides, in a process with a cap on its memory and time.
import { once } from 'node:events';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { lacking, needs } from '../../support/paths';
import { cappedProcesses } from '../capped/process';
import { CONFIGS } from './configs';
import { INPUTS, oneNameManyTimes } from './inputs';
import { MODEL_LIMITS } from './models';
import { running, WAITS } from './waits';

const HANG_SECONDS = 90;
const start = await cappedProcesses();
const light = start(500, HANG_SECONDS);
afterAll(light.stop);

const files = createServer(({ url }, response) => {
  const chunk = Buffer.alloc(2 ** 16, '#');
  if (url === '/huge.onnx') response.writeHead(200, { 'content-length': 2 ** 31 }).write(chunk);
  const endlessly = () => response.destroyed || response.write(chunk, endlessly);
  if (url === '/endless.yaml') endlessly();
});
await once(files.listen(0, '127.0.0.1'), 'listening');
afterAll(() => files.close().closeAllConnections());
const address = `http://127.0.0.1:${files.address().port}`;

async function alone(name, ...args) {
  const child = start(500, 2 * HANG_SECONDS);
  const began = performance.now();
  const { error, fault } = await child.call(name, ...args).finally(child.stop);
  return { error: error ?? fault, seconds: (performance.now() - began) / 1000 };
}

// These wait while the other tests run.
const waits = lacking('slow') ? [] : WAITS.map(({ call = 'run', args }) => alone(call, ...args(address)));

for (const { what, most, past = most + 1, call, code, words, mb } of [...CONFIGS, ...MODEL_LIMITS, ...INPUTS]) {
  test(what, { timeout: 300_000 }, async (context) => {
    if (mb) needs(context, 'slow');
    async function outcomeAt(size) {
      const child = mb ? start(mb, HANG_SECONDS) : light;
      const { error, fault } = await child.call(...(await call(size)));
      if (mb) await child.stop();
      return error ?? fault;
    }
    expect.soft(await outcomeAt(past)).toEqual({ code, message: expect.stringContaining(words) });
    if (most) expect(await outcomeAt(most)).toBeUndefined();
  });
}

test('a gallery may repeat a name for each photo', { timeout: 300_000 }, async (context) => {
  needs(context, 'slow');
  expect(await light.call(...oneNameManyTimes())).toEqual({ value: { people: 1, refused: [] } });
});

test("a stream's deferred work is left undone past 256 items", async () => {
  expect(await light.call('deferred', 1000)).toEqual({ value: 256 });
});

test('a file that is too large is refused without being read', { timeout: 300_000 }, async (context) => {
  needs(context, 'slow');
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-limits-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  const sparse = (name, bytes) => {
    writeFileSync(join(folder, name), '');
    truncateSync(join(folder, name), bytes);
    return join(folder, name);
  };
  for (const [config, code, limit] of [
    [running(`${address}/huge.onnx`), 'download-failed', '2 GB'],
    [running(sparse('huge.onnx', 2 ** 31)), 'file-error', '2 GB'],
    [`${address}/endless.yaml`, 'invalid-config', '1 MB'],
    [sparse('huge.yaml', 2 ** 30), 'invalid-config', '1 MB'],
  ]) {
    const { error } = await alone('run', config, {});
    expect.soft(error).toEqual({ code, message: expect.stringContaining(`over the limit of ${limit}`) });
  }
});

for (const [index, { what, seconds, code, words }] of WAITS.entries()) {
  test(`${what} is given ${seconds} s`, { timeout: 300_000 }, async (context) => {
    needs(context, 'slow');
    const waited = await waits[index];
    expect(waited.error).toEqual({ code, message: expect.stringContaining(words) });
    expect(waited.seconds).toBeGreaterThan(seconds);
  });
}

test('the caps themselves end a process, and the next call gets another', async (context) => {
  needs(context, 'slow');
  const [small, hasty] = [start(200, HANG_SECONDS), start(3000, 0.2)];
  context.onTestFinished(() => Promise.all([small.stop(), hasty.stop()]));
  expect((await small.call('vectors', 60_000)).fault).toContain('over the cap of 200 MB');
  expect(await small.call('vectors', 1)).toEqual({ value: undefined });
  expect((await hasty.call('run', running(`${address}/silent.onnx`), {})).fault).toBe('No answer in 0.2 s.');
});
