import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { create, pathOf, serve, where } from './support';

const patiently = { timeout: 30_000, interval: 20 };

let url: string;
beforeAll(async () => {
  ({ url } = await serve({ where: where() }));
});

/** Stands before the server, and can answer 503 in its place. */
async function gateway(onTestFinished) {
  const state = { isDown: false };
  const pass = async (response, request) => {
    const body = Buffer.concat(await request.toArray());
    if (state.isDown) return response.writeHead(503).end();
    const headers = { 'content-type': request.headers['content-type'] };
    const answer = await fetch(url + request.url, { method: 'POST', headers, body });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    response.end(Buffer.from(await answer.arrayBuffer()));
  };
  const server = createServer((request, response) => pass(response, request).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` });
}

/** In a stream, the step runs in the second worker. In a run, it is in the first. */
const DEFERRED = {
  inputs: { task: 'json' },
  steps: { later: { defer: 'task.key', steps: where().steps, outputs: where().outputs } },
  outputs: { side: 'later.side' },
};

async function streamUntilDone(pipeline) {
  for await (const { side } of pipeline.stream(Array(1500).fill({ key: 1 }), { everyFrame: true })) {
    if (side) return side;
    await sleep(20);
  }
}

test("S10: after one worker's outage, the other's requests are reported before they end", async ({
  onTestFinished,
}) => {
  const [server, moves] = [await gateway(onTestFinished), []];
  const onPlacement = ({ on }) => moves.push(on);
  const pipeline = await create(DEFERRED, {
    server: { url: server.url, fallback: 'local', timeoutMs: 60_000 },
    onPlacement,
  });
  const reported = () => pipeline.placements[0].on;

  server.isDown = true;
  expect([await streamUntilDone(pipeline), reported()]).toEqual(['local', 'local']);
  server.isDown = false;
  const [hang, stop] = [pathOf('held'), new AbortController()];
  const held = pipeline.run({ task: { key: 1, hang } }, { signal: stop.signal }).catch(() => {});
  await expect.poll(() => readFileSync(hang, { encoding: 'utf8', flag: 'a+' }), patiently).toBe('started\n');
  expect(reported()).toBe('server');

  // Work that falls back meanwhile, in either worker, does not hide that request.
  server.isDown = true;
  expect([await streamUntilDone(pipeline), reported()]).toEqual(['local', 'server']);
  expect([(await pipeline.run({ task: { key: 1 } })).side, reported()]).toEqual(['local', 'server']);
  stop.abort();
  await held;
  await expect.poll(reported, patiently).toBe('local');
  expect(moves).toEqual(['local', 'server', 'local']);
});

test('S10: auto is on the server while it times that side', async () => {
  const pipeline = await create(where('auto'), { server: { url } });
  for (const side of ['local', 'local', 'server', 'server']) {
    const { on } = pipeline.placements[0];
    expect([on, (await pipeline.run({ task: {} })).side]).toEqual([side, side]);
  }
});

test('a trace has the count of a step that ran on the server, and none of its values', async () => {
  const pipeline = await create(where(), { server: { url } });
  const traces = [];
  await pipeline.run({ task: {} }, { onTrace: (trace) => traces.push(trace) });
  expect(traces).toMatchObject([{ steps: [{ onServer: true, count: 1, items: [] }] }]);
});
