// What a request's values can do to an engine, and what a worker's end can do to the server.
import { readFileSync } from 'node:fs';
import { createPipeline } from 'inferloom';
import { createServer } from 'inferloom/server';
import { runtime } from 'inferloom/server/node';
import { describe, expect, test } from 'vitest';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { CONFIGS, eventually, workshop } from './support';

const { serve, write, path, lines } = workshop();

function define(name, inputs, build) {
  const graph = new GraphBuilder();
  build(graph);
  const { bytes, outputs } = graph.finish();
  write(`${name}.onnx`, bytes);
  const each = (names, entry) => Object.fromEntries(names.map((key) => [key, entry(key)]));
  const config = {
    inputs: each(inputs, () => 'tensor'),
    models: { net: path(`${name}.onnx`) },
    steps: { ran: { use: 'model.run', with: { model: 'net' }, in: each(inputs, (key) => key) } },
    outputs: each(
      outputs.map((port) => port.name),
      (key) => `ran.${key}`,
    ),
  };
  write(`${name}.json`, JSON.stringify(config));
}

define('divide', ['a', 'b', 'wide'], (graph) => {
  const [a, b] = ['a', 'b'].map((name) => graph.input(name, ['n'], 'int32'));
  const wide = graph.input('wide', ['n'], 'int64');
  const long = graph.op('Cast', [graph.op('Reshape', [b, graph.integers([-1])])], { to: 7 });
  const branch = (opType) => ({
    graph: graph.subgraph((body) => body.output(graph.newName('out'), body.op(opType, [a, b]), ['n'], 'int32')),
  });
  const isAny = graph.op('Cast', [graph.op('Size', [a])], { to: 9 });
  graph.output('div', graph.op('Div', [a, b]), ['n'], 'int32');
  graph.output('mod', graph.op('Mod', [a, b]), ['n'], 'int32');
  graph.output('div64', graph.op('Div', [graph.op('Neg', [graph.op('Neg', [wide])]), long]), ['n'], 'int64');
  graph.output('mod64', graph.op('Mod', [wide, long]), ['n'], 'int64');
  graph.output('negated', graph.op('Div', [wide, graph.integers([-1])]), ['n'], 'int64');
  const branches = { then_branch: branch('Div'), else_branch: branch('Mod') };
  graph.output('nested', graph.op('If', [isAny], branches), ['n'], 'int32');
});
define('pick', ['index'], (graph) => {
  const table = graph.constant(Float32Array.of(10, 20, 30));
  graph.output('y', graph.op('Gather', [table, graph.input('index', ['n'], 'int64')]), ['n']);
});
define('fill', ['sides'], (graph) => {
  const filled = graph.op('Expand', [graph.constant(Float32Array.of(1)), graph.input('sides', [2], 'int64')]);
  graph.output('y', filled, ['h', 'w']);
});

define('share', ['x'], (graph) => {
  const x = graph.input('x', ['batch', 1]);
  graph.output('y', graph.op('Div', [x, graph.op('ReduceMax', [x])]), ['batch', 1]);
});

const [LEAST, LEAST64] = [-(2 ** 31), -(2n ** 63n)];

describe.for(['cpu', 'wasm'])('on %s', (backend) => {
  let started: ReturnType<typeof serve>;
  const running = () =>
    (started ??= serve(`-c divide.json -c pick.json -c fill.json --workers 1 --threads 1 --backend ${backend}`));

  test('M4: the least integer divided by −1 wraps round, as in NumPy', async () => {
    const server = await running();
    const { status, text } = await server.run('divide', `{"a":[${LEAST},-7,7],"b":[-1,2,-1],"wide":[${LEAST64},-7,7]}`);
    const data = Object.fromEntries(
      [...text.matchAll(/"(\w+)":\{[^{}]*"data":\[(.*?)\]/g)].map((match) => match.slice(1)),
    );
    expect([status, data]).toEqual([
      200,
      {
        ...{ div: `${LEAST},-3,-7`, mod: '0,1,0', nested: `${LEAST},-3,-7` },
        ...{ div64: `${LEAST64},-3,-7`, mod64: '0,1,0', negated: `${LEAST64},7,-7` },
      },
    ]);
  });

  test('values that an engine refuses are a 4xx, and stay out of the log', async () => {
    const server = await running();
    const inputs = [{ name: 'index', datatype: 'INT64', shape: [1], data: [987654321] }];
    const overKserve = await fetch(`${server.url}/v2/models/pick.net/infer`, {
      method: 'POST',
      body: JSON.stringify({ inputs }),
    });
    const answers = [
      overKserve,
      await server.run('pick', { index: [987654321] }),
      await server.run('divide', { a: [987654321], b: [0], wide: [1] }),
      await server.run('fill', { sides: [987654321, 100_000_000] }),
      await server.run('pick', { index: [2] }, { headers: { 'x-request-id': 'last' } }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 413, 200]);
    expect(answers[1].error).toMatchObject({ code: 'invalid-input', reason: expect.stringContaining('987654321') });
    await server.logged(({ id }) => id === 'last');
    expect(server.log.filter(({ reason, event }) => reason || event === 'worker-died')).toEqual([]);
    expect(JSON.stringify(server.log) + server.stderr()).not.toContain('987654321');
  });
});

test('M4: nor does that division end a program that uses the library', async () => {
  const pipeline = await createPipeline(path('divide.json'), { backend: 'cpu' });
  const { div } = await pipeline.run({ a: [LEAST], b: [-1], wide: [LEAST64] });
  await pipeline.dispose();
  expect([...div.data]).toEqual([LEAST]);
});

test('M4: a signal from native code costs only the requests in that worker', async () => {
  const server = await serve('-c obey.json --workers 2 --concurrency 1 --timeout-ms 600000');
  const bystander = server.run('obey', { order: { tag: 'sound', diary: path('sound.txt'), until: path('open') } });
  await eventually(() => expect(lines('sound.txt')).toEqual(['start sound']));
  for (const raise of ['SIGFPE', 'SIGKILL']) {
    const { status, error } = await server.run('obey', { order: { raise, block: true } });
    expect([status, error.code, error.reason]).toEqual([500, 'worker-failed', `The worker was ended by ${raise}.`]);
  }
  expect((await server.run('obey', { order: { tag: 'next' } })).outputs).toEqual({ tag: 'next' });
  write('open');
  expect((await bystander).outputs).toEqual({ tag: 'sound' });
});

test.runIf(process.platform === 'linux')(
  "a worker outlives a service manager's SIGTERM, but not its server, even when it is blocked",
  async () => {
    const server = await serve('-c obey.json --workers 1');
    const { pid } = server.child;
    const worker = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
    process.kill(worker, 'SIGTERM');
    expect((await server.run('obey', { order: {} })).status).toBe(200);
    server.run('obey', { order: { tag: 'stuck', diary: path('stuck.txt'), block: true } }).catch(() => {});
    await eventually(() => expect(lines('stuck.txt')).toEqual(['start stuck']));
    expect(server.log.map(({ event }) => event)).not.toContain('worker-died');
    // That waits for stdout to close, which the worker holds too.
    expect(await server.stop('SIGKILL')).toBe('SIGKILL');
  },
);

test("one request's values never reach another's result through a batch", async () => {
  const server = createServer({ runtime, pipelines: [{ config: path('share.json'), workers: 1 }] });
  await server.ready;
  const ask = async (x) =>
    (await server.app.request('/pipelines/share/run', { method: 'POST', body: `{"x":[[${x}]]}` })).json();
  const answers = await Promise.all(Array.from({ length: 40 }, (_, i) => ask(i + 1)));
  await server.close();
  expect(answers.map(({ outputs }) => outputs.y.data)).toEqual(Array(40).fill([1]));
});

test("a model that is given as a Blob reaches the worker's process", async () => {
  const config = { ...CONFIGS.affine, name: 'affine', models: { net: new Blob([readFileSync(path('affine.onnx'))]) } };
  const server = createServer({ runtime, pipelines: [{ config, workers: 1 }] });
  await server.ready;
  const response = await server.app.request('/pipelines/affine/run', { method: 'POST', body: '{"x":[[1,2,3]]}' });
  await server.close();
  expect((await response.json()).outputs.y.data).toEqual([3, 5, 7]);
});
