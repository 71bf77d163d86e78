// Two real servers on one Postgres, with enrolments under way while each of the three is killed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { oneModel } from '../../conformance/helpers.js';
import { PASSWORD, sql } from '../../support/postgres';
import { scratchFolder } from '../../support/scratch';
import { startServer } from '../../support/serve';
import { tinyModels } from '../../support/tiny-models';
import { faceOf, sharedPostgres } from './support';

const postgres = sharedPostgres();
const TOKEN = 'a'.repeat(32);

const call = (replica, method: string, path: string, body?: unknown) =>
  fetch(`${replica.url}/gallery/${path}`, {
    method,
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
const sent = (number: number) => ({ faces: [{ space: 'sface', embedding: [...faceOf(number).embedding] }] });
const identify = async (replica, number: number) =>
  (await (await call(replica, 'POST', 'identify', sent(number))).json()).matches[0]?.name;

test('no acknowledged change is lost, an outage is a 503, and a deletion reaches the other replica', async (context) => {
  const [url, cwd] = [await postgres.createDatabase(), scratchFolder(context)];
  writeFileSync(join(cwd, 'affine.onnx'), tinyModels()['affine.onnx']);
  writeFileSync(join(cwd, 'affine.json'), JSON.stringify(oneModel('affine.onnx')));
  const started = [];
  async function startReplica() {
    // With this threshold, no two of the made-up faces match by chance.
    const args = ['-c', 'affine.json', '--workers', '1', '--gallery', url, '--threshold', '0.9'];
    const replica = await startServer(args, { cwd, env: { INFERLOOM_ADMIN_TOKENS: TOKEN } });
    onTestFinished(() => replica.stop('SIGKILL'));
    started.push(replica);
    return replica;
  }
  const replicas = await Promise.all([startReplica(), startReplica()]);

  const acknowledged = [[], []];
  const [refusals, faults] = [[[], []], []];
  let [next, isOver] = [0, false];
  async function keepEnrolling(side: number) {
    while (!isOver) {
      const [number, replica] = [next++, replicas[side]];
      // Another test's server may be given a dead replica's port.
      if (replica.child.killed) {
        await sleep(20);
        continue;
      }
      try {
        const answer = await call(replica, 'POST', `people/p${number}`, sent(number));
        const text = await answer.text();
        if (answer.ok) acknowledged[side].push(number);
        else refusals[side].push([answer.status, answer.headers.has('retry-after'), JSON.parse(text).error.code]);
      } catch (thrown) {
        if (!replica.child.killed) faults.push(thrown);
      }
      // Leaves the machine to a replica that is starting.
      await sleep(replicas.some(({ child }) => child.killed) ? 200 : 5);
    }
  }
  const load = Promise.all([0, 0, 0, 1, 1, 1].map(keepEnrolling));
  onTestFinished(() => {
    isOver = true;
  });
  /** Waits until each of the lists has grown. */
  function more(...lists) {
    const lengths = lists.map(({ length }) => length);
    return vi.waitUntil(() => lists.every(({ length }, index) => length >= lengths[index] + 6), 60_000);
  }

  for (const side of [0, 1]) {
    await more(...acknowledged);
    await replicas[side].stop('SIGKILL');
    await more(acknowledged[1 - side]);
    replicas[side] = await startReplica();
  }
  expect(refusals.flat()).toEqual([]);
  for (const how of ['fast', 'immediate'] as const) {
    await more(...acknowledged);
    await postgres.stop(how);
    await more(...refusals);
    expect((await call(replicas[0], 'POST', 'identify', sent(0))).status).toBe(503);
    await postgres.start();
  }
  await more(...acknowledged);
  isOver = true;
  await load;

  expect(faults).toEqual([]);
  expect(new Set(refusals.flat().map(String))).toEqual(new Set(['503,true,server-unavailable']));
  const { people } = await (await call(replicas[0], 'GET', 'export')).json();
  const stored = new Map(people.map(({ name, photos }) => [name, Float32Array.from(photos[0].embedding)]));
  for (const number of acknowledged.flat()) expect(stored.get(`p${number}`)).toEqual(faceOf(number).embedding);
  expect(await sql(url, 'select photos::integer from inferloom_gallery')).toEqual([{ photos: people.length }]);

  // The very next request sees it, since Postgres gives every name.
  const [gone] = acknowledged[0];
  expect(await identify(replicas[1], gone)).toBe(`p${gone}`);
  expect((await call(replicas[0], 'DELETE', `people/p${gone}`)).ok).toBe(true);
  expect(await identify(replicas[1], gone)).toBeUndefined();
  expect(await sql(url, 'select from inferloom_photos')).toHaveLength(people.length - 1);

  for (const { log, stderr } of started) expect(JSON.stringify(log) + stderr()).not.toContain(PASSWORD);
});
