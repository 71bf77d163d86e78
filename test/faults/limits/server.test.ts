// The server's limits at their defaults, in the real command under a cap.
import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:net';
import { beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { announce, swatch, workshop } from '../../../apps/server/test/support';
import { lacking, needs } from '../../support/paths';
import { cappedAt } from '../capped/process';
import { grey } from './inputs';
import { nested, times } from './limit';

const { serve, write, path } = workshop();
write('shape.json', JSON.stringify({ inputs: { x: 'tensor' }, steps: {}, outputs: { shape: 'x.shape' } }));
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

test('a pipeline may not have 257 workers', async () => {
  await expect(serve('-c shape.json --workers 257', cappedAt(500))).rejects.toThrow(/invalid-options.*256/s);
});

describe('by default', { timeout: 120_000 }, () => {
  let server: Awaited<ReturnType<typeof serve>>;
  let lateHeaders: Promise<{ answer: string; seconds: number }>;
  let lateBody: Promise<{ answer: number; seconds: number }>;
  const socket = () => connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});

  beforeEach((context) => needs(context, 'slow'));
  beforeAll(async () => {
    if (lacking('slow')) return;
    const configs = ['shape', 'sizes', 'means', 'obey'].map((name) => `-c ${name}.json`).join(' ');
    server = await serve(`${configs} --workers 1 --grpc-port 0`, cappedAt(1500));
    // These two wait while the other tests run.
    const began = performance.now();
    const timed = (answer) => ({ answer, seconds: (performance.now() - began) / 1000 });
    const halfway = socket();
    halfway.write('POST / HTTP/1.1\r\n');
    lateHeaders = once(halfway, 'data').then(String).then(timed);
    lateBody = announce(server, { 'content-length': 1 }).status.then(timed);
  });

  test.each([
    ['--max-body-mb', 32e6, 'shape', (bytes) => '{"x":1}'.padEnd(bytes)],
    ['--max-pixels', 5000, 'sizes', async (rows) => ({ photos: [(await grey(10_000, rows)).toString('base64')] })],
    ['--max-tensor-mb', 32e6, 'shape', (side) => ({ x: { type: 'float32', shape: [side, 0], data: [] } })],
    ['--max-items', 1024, 'sizes', (count) => ({ rows: Array(count).fill(1) })],
    ['--max-nesting', 32, 'shape', (depth) => ({ x: nested(depth - 1, (inner) => [inner], 1) })],
    ['--max-values', 2e6, 'shape', (count) => ({ x: Array(count - 1).fill(1) })],
  ])('%s takes %i and no more', async (flag, most, name, bodyOf) => {
    const send = async (size) =>
      server.run(name, await bodyOf(size), { headers: { 'content-type': 'application/json' } });
    expect(await send(most + 1)).toMatchObject({ status: 413, error: { message: expect.stringContaining(flag) } });
    expect(await send(most)).toMatchObject({ status: 200 });
  });

  test('bodies of 256 MB are held together, and no more', async () => {
    const [photo, most] = [await swatch(4), Buffer.alloc(31_900_000)];
    // A request that overtakes the end of an upload takes its room, and then all must start again.
    await soon(async () => {
      const uploads = times(8, () => announce(server, { 'content-length': 32e6 }));
      await Promise.all(uploads.map(({ pending }) => new Promise((sent) => pending.write(most, sent))));
      for (let turn = 0; turn < 20; turn++) await server.get('/pipelines/means');
      const answers = [await server.run('means', Buffer.alloc(900_000)), await server.run('means', photo)];
      for (const { pending } of uploads) pending.destroy();
      const statuses = await Promise.all([...answers, ...uploads].map(({ status }) => status));
      // Once an upload has stalled for a second, it is refused in place of the newcomer.
      expect([statuses[1], statuses.filter((status) => status === 429).length]).toEqual([200, 1]);
    });
  });

  test('128 requests wait, beside those that a worker has in hand', async () => {
    const order = { order: { until: path('open') } };
    const load = () => server.get('/pipelines/obey');
    const taken = [];
    const fill = async (count) => {
      taken.push(...times(count, () => server.run('obey', order)));
      await soon(async () => expect(await load().then(({ running, waiting }) => running + waiting)).toBe(taken.length));
      return load();
    };
    const { waiting } = await fill(100);
    expect((await fill(128 - waiting)).running).toBeLessThanOrEqual(32);
    expect((await server.run('obey', order)).status).toBe(429);
    write('open');
    expect(new Set((await Promise.all(taken)).map(({ status }) => status))).toEqual(new Set([200]));
  });

  test('a gRPC connection has 1,024 calls at once', async () => {
    const session = connectHttp2(`http://${server.grpc}`);
    const [{ maxConcurrentStreams }] = await once(session, 'remoteSettings');
    session.destroy();
    expect(maxConcurrentStreams).toBe(1024);
  });

  test('a port takes 10,000 connections, and closes the next', async () => {
    const [sockets, port] = [[], Number(server.grpc.split(':')[1])];
    // Each that the gRPC port takes is greeted with its settings.
    const isTaken = () =>
      new Promise((resolve) => {
        const each = connect(port, '127.0.0.1').on('error', () => {});
        sockets.push(each.once('data', () => resolve(true)).once('close', () => resolve(false)));
      });
    let taken = 0;
    for (let round = 0; round < 21; round++) taken += (await Promise.all(times(500, isTaken))).filter(Boolean).length;
    for (const each of sockets) each.destroy();
    expect(taken).toBe(10_000);
  });

  test('headers have 20 s, and a whole request 30 s', async () => {
    const [headers, body] = await Promise.all([lateHeaders, lateBody]);
    expect([headers.answer, body.answer]).toEqual([expect.stringMatching(/^HTTP\/1.1 408/), 504]);
    expect(headers.seconds).toBeGreaterThan(19);
    expect(body.seconds).toBeGreaterThan(29);
  });
});
