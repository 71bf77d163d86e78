// Clients that stall, beside one that does not.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:http2';
import { createServer } from 'inferloom/server';
import { runtime } from 'inferloom/server/node';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { call, encode, frame, open } from './kserve/wire';
import { CONFIGS, eventually, workshop } from './support';

const { serve, write, path } = workshop();
const graph = new GraphBuilder();
graph.output('y', graph.op('Expand', [graph.constant(Float32Array.of(1)), graph.input('x', [1], 'int64')]), ['n']);
write('ones.onnx', graph.finish().bytes);
write('ones.json', JSON.stringify({ ...CONFIGS.affine, models: { net: 'ones.onnx' } }));
const LIMITS = '--max-body-mb 1 --max-held-mb 40 --timeout-ms 600000';
const server = await serve(
  `-c affine.json -c ones.json -c obey.json --concurrency 1 --workers 1 --grpc-port 0 ${LIMITS}`,
);
const session = connect(`http://${server.grpc}`, { maxSessionMemory: 500 }).on('error', () => {});
afterAll(() => session.destroy());

const ROUTES = ['/pipelines/ones/run', '/v2/models/ones/infer', '/v1/models/ones:predict', '/offload'];
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** Too large to be let in for being small. */
const ordinary = async () => (await server.run('affine', '{"x":[[1,2,3]]}'.padEnd(999_000))).status;

function post(route, headers) {
  const pending = request(server.url + route, { method: 'POST', headers, agent: false }).on('error', () => {});
  onTestFinished(() => void pending.destroy());
  return pending;
}

function openCall() {
  const opened = open(session);
  opened.answer.catch(() => {});
  onTestFinished(() => void opened.stream.destroy());
  return opened;
}

test('S1: 300 uploads that stall hold no memory that they have not used', async () => {
  const from = server.log.length;
  const uploads = many(300, (i) => post(ROUTES[i % 4], { 'content-length': 1e6, expect: '100-continue' }));
  await Promise.all(uploads.map((upload) => once(upload, 'continue')));
  for (const upload of uploads) upload.write('{');
  many(300, () => openCall().stream.write(frame(Uint8Array.of(0), { length: 1e6 })));
  expect((await call(session, frame(encode({ modelName: 'none' })))).code).toBe(5);
  expect(await ordinary()).toBe(200);
  expect(server.log.slice(from).filter(({ status }) => status === 429)).toEqual([]);
});

test.for([
  ['HTTP', (i, part) => new Promise((sent) => post(ROUTES[i % 4], { 'content-length': 1e6 }).write(part, sent))],
  ['gRPC', (_, part) => new Promise((sent) => openCall().stream.write(frame(part, { length: 1e6 }), sent))],
])('S1: uploads over %s that fill the memory budget and stall lose it to those that need it', async ([name, stall]) => {
  const [from, part] = [server.log.length, Buffer.alloc(999_000)];
  for (let i = 0; i < 41; i++) await stall(i, part);
  await server.logged(
    ({ status, protocol }) => status === 429 && protocol.endsWith('grpc') === (name === 'gRPC'),
    from,
  );
  expect((await server.run('affine', { x: [[1, 2, 3]] })).status).toBe(200);
  await eventually(async () => expect(await ordinary()).toBe(200));
});

test("S1: one pipeline's queue leaves half the memory budget to the others", async () => {
  const order = JSON.stringify({ order: { until: path('open') } }).padEnd(1e6);
  const taken = [];
  // The answer to this follows the end of the calls that earlier tests left, and so the release of their memory.
  await call(session, frame(encode({ modelName: 'none' })));
  while (taken.length < 21) {
    const [answer, load] = [server.run('obey', order), { running: 1, waiting: taken.length }];
    const queued = eventually(async () => expect(await server.get('/pipelines/obey')).toMatchObject(load));
    expect(await Promise.race([answer, queued.then(() => 'queued')])).toBe('queued');
    taken.push(answer);
  }
  expect([(await server.run('obey', { order: {} })).status, await ordinary()]).toEqual([429, 200]);
  write('open');
  expect(new Set((await Promise.all(taken)).map(({ status }) => status))).toEqual(new Set([200]));
});

/** 16 MB, which is more than a socket's buffers take. Two fit the memory budget. */
const COUNT = 4e6;
const ONES = { 'content-type': 'application/json', accept: 'application/vnd.inferloom' };
const input = { name: 'x', datatype: 'INT64', shape: [1n], contents: { int64s: [BigInt(COUNT)] } };

/** Each asks, and reads nothing until it is told to. `read` says whether the whole answer then came. */
const READERS = {
  async HTTP() {
    const [response] = await once(post(ROUTES[0], ONES).end(`{"x":[${COUNT}]}`), 'response');
    const read = () => once(response.resume(), 'end').then(Boolean, () => false);
    response.on('error', () => {});
    return { isTaken: response.statusCode === 200, read: async () => !response.destroyed && read() };
  },
  async gRPC() {
    const { stream, answer } = openCall();
    const [headers] = await once(stream.pause().end(frame(encode({ modelName: 'ones', inputs: [input] }))), 'response');
    const isWhole = answer.then(
      ({ code, response }) => code === 0 && response.rawOutputContents[0].length === 4 * COUNT,
      () => false,
    );
    return { isTaken: !headers['grpc-status'], read: () => stream.resume() && isWhole };
  },
};

test.for(['HTTP', 'gRPC'])('S2: over %s, no more answers wait than the memory budget holds', async (name) => {
  const taken = [];
  await eventually(async () => {
    const reader = await READERS[name]();
    if (reader.isTaken) taken.push(reader);
    expect(taken.length).toBe(3);
  });
  expect(await ordinary()).toBe(200);
  expect((await Promise.all(taken.map(({ read }) => read()))).sort()).toEqual([false, true, true]);
});

test("S2: in someone else's app too", async () => {
  const pipelines = [{ config: path('ones.json'), workers: 1 }];
  const own = createServer({ runtime, pipelines, limits: { maxBodyBytes: 1e6, maxHeldBytes: 1e6 } });
  onTestFinished(() => own.close());
  await own.ready;
  const ask = () => own.app.request('/pipelines/ones/run', { method: 'POST', body: '{"x":[300000]}' });
  const first = await ask();
  await eventually(async () => expect((await (await ask()).json()).outputs.y.data.length).toBe(300_000));
  await expect(first.text()).rejects.toThrow(/too slowly/);
});
