import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { needs } from '../../../../test/support/paths';
import { scratch } from './scratch';
import { startFor } from './serving';
import { adder, configOf, customNode, filled, modelNode, pipeline } from './support';

const { folder, write } = scratch();
const b = filled([1, 10], 0);
/** Version N adds N. */
const addVersion = (model, version) => write(`${model}/${version}/model.onnx`, adder('b', 'a', [1, 10], version));
const around = (model) =>
  pipeline('chain', ['b'], [modelNode('only', model, { b: 'request/b' }, ['a'])], { a: 'only/a' });
const versionOf = async (server, name) => (await server.tfsRest(name, { b }))[0][0];
const byHand = (config) => ['--config_path', config, '--file_system_poll_wait_seconds', '0', '--workers', '1'];

/** Sound as a file, but no engine has its operator. */
function unrunnable() {
  const graph = new GraphBuilder();
  graph.output('a', graph.op('NoSuchOperator', [graph.input('b', [1, 10])]), [1, 10]);
  return graph.finish().bytes;
}

test('versions and config changes are picked up under traffic, with no request dropped', async (context) => {
  needs(context, 'slow');
  addVersion('moving', 1);
  const models = { moving: {}, dummy: {} };
  const config = write('moving.json', configOf(models, [around('moving')]));
  const server = await startFor(context, [
    '--config_path',
    config,
    '--file_system_poll_wait_seconds',
    '0.1',
    '--workers',
    '1',
  ]);

  let isRunning = true;
  const seenByEach = [];
  const traffic = Object.values(server.protocols).flatMap((run) =>
    ['moving', 'chain'].map(async (name) => {
      const seen = [];
      seenByEach.push(seen);
      for (let isLast = false; !isLast; ) {
        isLast = !isRunning;
        const [version] = (await run(name, { b })).a.data;
        if (version !== seen.at(-1)) seen.push(version);
        // Unbroken traffic would starve the reloads on two cores.
        await sleep(10);
      }
      return seen;
    }),
  );
  const all = Promise.all(traffic);
  async function change(act, event = 'reloaded') {
    const from = server.log.length;
    act();
    return Promise.race([server.logged(event, from), all]);
  }
  const names = (list) => list.map(({ name, version }) => `${name} ${version}`).sort();
  const allReach = (version) =>
    Promise.race([expect.poll(() => seenByEach.every((seen) => seen.includes(version))).toBe(true), all]);

  await allReach(1);
  const second = await change(() => addVersion('moving', 2));
  await allReach(2);
  expect([names(second.loaded), names(second.retired)]).toEqual([
    ['chain 1', 'moving 2'],
    ['chain 1', 'moving 1'],
  ]);
  const cut = adder('b', 'a', [1, 10]).subarray(0, 40);
  expect(await change(() => write('moving/3/model.onnx', cut), 'unavailable')).toMatchObject({ version: 3 });
  expect((await server.states()).moving).toEqual({ 1: 'END', 2: 'AVAILABLE', 3: 'LOADING' });
  await change(() => addVersion('moving', 3));
  expect(await change(() => write('moving/4/model.onnx', unrunnable()), 'unavailable')).toMatchObject({
    version: 4,
    message: expect.stringContaining('NoSuchOperator'),
  });
  expect((await change(() => write('moving/3/model.onnx', cut), 'notice')).message).toMatch(/keep the old ones/);
  await change(() => write('moving.json', '{ "model_config_list": ['), 'reload-failed');
  const last = await change(() => write('moving.json', configOf({ moving: {}, inc: {} }, [around('moving')])));
  expect([names(last.loaded), names(last.retired)]).toEqual([['inc 1'], ['dummy 1']]);

  isRunning = false;
  for (const seen of await all) expect(seen).toEqual([1, 2, 3]);
  expect(await server.states()).toEqual({
    chain: { 1: 'AVAILABLE' },
    dummy: { 1: 'END' },
    inc: { 1: 'AVAILABLE' },
    moving: { 1: 'END', 2: 'END', 3: 'AVAILABLE', 4: 'LOADING' },
  });
  await expect(versionOf(server, 'dummy')).rejects.toMatchObject({
    status: 404,
    message: expect.stringMatching(/^Model with requested version is retired/),
  });
  expect(await server.end()).toBe(0);
}, 180_000);

test("O9: a reload has OVMS's statuses, and a faulty file changes nothing", async (context) => {
  const config = write('reloaded.json', configOf({ dummy: {} }));
  const server = await startFor(context, byHand(config));
  const reload = () => server.ask('/v1/config/reload', '');
  const available = { version: '1', state: 'AVAILABLE', status: { error_code: 'OK', error_message: 'OK' } };
  expect(await reload()).toEqual({ status: 200, body: { dummy: { model_version_status: [available] } } });

  write('reloaded.json', configOf({ dummy: { layuot: 'NC' } }));
  const error = expect.stringMatching(/model_config_list\.0\.config\.layuot.*"layout"/);
  expect(await reload()).toEqual({ status: 412, body: { error } });
  expect((await server.logged('reload-failed')).message).toEqual(error);
  expect(await versionOf(server, 'dummy')).toBe(1);

  write('reloaded.json', configOf({ dummy: {}, lost: {} }));
  expect(await reload()).toEqual({ status: 412, body: { error: expect.stringContaining('There is no folder lost') } });
  write('reloaded.json', configOf({}));
  expect((await reload()).status).toBe(201);
  expect(await server.states()).toEqual({ dummy: { 1: 'END' }, lost: {} });
});

test('a base_path that is not a path is the fault of its model alone', async (context) => {
  const server = await startFor(
    context,
    byHand(write('odd.json', configOf({ dummy: {}, odd: { base_path: 'http://' } }))),
  );
  expect(await server.states()).toEqual({ dummy: { 1: 'AVAILABLE' }, odd: { 0: 'LOADING' } });
});

test('a version that is removed and comes back damaged is passed over', async (context) => {
  needs(context, 'slow');
  for (const version of [1, 2]) addVersion('back', version);
  // The first takes the only preload, so no worker finds the damage for the second.
  const config = write('back.json', configOf({ first: { base_path: 'back' }, back: {} }));
  const server = await startFor(context, [...byHand(config), '--preload', '1']);
  rmSync(join(folder, 'back/2'), { recursive: true });
  await server.ask('/v1/config/reload', '');
  write('back/2/model.onnx', adder('b', 'a', [1, 10]).subarray(0, 40));
  expect((await server.ask('/v1/config/reload', '')).status).toBe(412);
  expect(await versionOf(server, 'back')).toBe(1);
});

test("a change to a custom node's module reloads its pipeline", async (context) => {
  needs(context, 'slow');
  const fillWith = (value) =>
    write(
      'fill.js',
      `import { defineStep, serveSteps } from 'inferloom/worker';
       const run = ({ b }) => ({ a: { ...b, data: b.data.map(() => ${value}) } });
       serveSteps([defineStep({ name: 'fill', inputs: { b: 'tensor' }, outputs: { a: 'tensor' }, run })]);`,
    );
  fillWith(1);
  const own = pipeline('own', ['b'], [customNode('only', 'fill', {}, { b: 'request/b' }, ['a'])], { a: 'only/a' });
  const config = write('own.json', configOf({}, [own], [{ name: 'fill', base_path: './fill.js' }]));
  const server = await startFor(context, byHand(config));
  expect(await versionOf(server, 'own')).toBe(1);
  fillWith(20);
  expect((await server.ask('/v1/config/reload', '')).status).toBe(201);
  expect(await versionOf(server, 'own')).toBe(20);
});

test('the policies pick versions, and a new one leaves the others loaded', async (context) => {
  needs(context, 'slow');
  for (const version of [1, 2, 10]) addVersion('many', version);
  const policies = { all: { all: {} }, two: { latest: { num_versions: 2 } }, first: { specific: { versions: [1] } } };
  const models = Object.entries(policies).map(([name, policy]) => [
    name,
    { base_path: 'many', model_version_policy: policy },
  ]);
  const server = await startFor(context, [
    ...byHand(write('many.json', configOf(Object.fromEntries(models)))),
    '--preload',
    '1',
  ]);
  const versions = async (name) => (await server.ask(`/v2/models/${name}`)).body.versions.join();
  expect(await Promise.all(['all', 'two', 'first'].map(versions))).toEqual(['1,2,10', '2,10', '1']);
  expect([await versionOf(server, 'all'), await versionOf(server, 'all/versions/2')]).toEqual([10, 2]);

  addVersion('many', 11);
  rmSync(join(folder, 'many/2'), { recursive: true });
  expect((await server.ask('/v1/config/reload', '')).status).toBe(201);
  const { loaded, retired } = await server.logged('reloaded');
  expect([loaded.map(({ version }) => version), retired.map(({ version }) => version)]).toEqual([
    [11, 11],
    [2, 2],
  ]);
  expect(await versionOf(server, 'two')).toBe(11);
  expect((await server.ask('/v1/models/all/versions/2')).body.model_version_status).toMatchObject([{ state: 'END' }]);
});

test('of a hundred models only a few start workers, and one that then fails harms no other', async (context) => {
  needs(context, 'slow');
  write('broken/1/model.onnx', unrunnable());
  const models = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`m${i}`, { base_path: 'dummy' }]));
  const config = write('hundred.json', configOf({ ...models, broken: {} }));
  const server = await startFor(context, ['--config_path', config, '--preload', '2']);
  const { pipelines } = await server.logged('ready');
  expect([pipelines.length, pipelines.reduce((sum, { workers }) => sum + workers, 0)]).toEqual([101, 2]);
  await expect(versionOf(server, 'broken')).rejects.toMatchObject({ status: 503 });
  expect((await server.ask('/v1/models/broken')).body.model_version_status).toMatchObject([
    { state: 'LOADING', status: { error_message: expect.stringContaining('NoSuchOperator') } },
  ]);
  expect((await server.ask('/v2/health/ready')).status).toBe(200);
  expect(await versionOf(server, 'm99')).toBe(1);
});
