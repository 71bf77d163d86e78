import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { RemoteServer } from 'inferloom';
import { beforeAll, describe, expect, test } from 'vitest';
import { CLI, needs } from '../../support/paths';
import { create, oneModel, pathOf, serve, tensor, timedRun, timesModel, write, writeConfig } from './support';

const [double, triple] = [timesModel(2), timesModel(3)];
/** A page that opened this would fail. */
const ABSENT = pathOf('absent.onnx');

const LISTS = {
  name: 'lists',
  inputs: { rows: 'json', least: 'number', secret: 'string' },
  steps: {
    outer: {
      forEach: 'rows',
      as: 'row',
      steps: {
        inner: {
          forEach: 'row',
          steps: {
            kept: { use: 'sieve', in: { a: 'item' } },
            mixed: { use: 'mix', when: { value: 'kept.value', above: 1 }, in: { a: 'kept.value', b: 'least' } },
          },
          outputs: { value: 'mixed.value' },
        },
      },
      outputs: { inner: 'inner' },
    },
  },
  outputs: { outer: 'outer' },
};

const stacked = (model) => ({
  name: 'stacked',
  inputs: { xs: 'tensor[]' },
  models: { net: model },
  steps: {
    each: {
      forEach: 'xs',
      gather: 'stack',
      steps: { net: { use: 'model.run', with: { model: 'net' }, in: { x: 'item' } } },
      outputs: { y: 'net.y' },
    },
  },
  outputs: { y: 'each.y' },
});

const ranked = (model, k, runOn = 'server') => {
  const config = oneModel(model);
  const best = { use: 'tensor.topK', with: { model: 'net', k }, in: { tensor: 'net.y' }, runOn };
  return { ...config, name: 'ranked', steps: { ...config.steps, best }, outputs: { labels: 'best.labels' } };
};

let server: RemoteServer;
beforeAll(async () => {
  const labelled = { ...double, labels: ['one', 'two', 'three'] };
  const welsh = { ...ranked({ ...double, labels: ['un', 'dau', 'tri'] }, 2), name: 'welsh' };
  const { url } = await serve({ lists: LISTS, stacked: stacked(double), ranked: ranked(labelled, 2), welsh });
  server = { url };
});

describe('a part', () => {
  test.each(['outer', 'inner', 'kept', 'mixed'])(
    '"%s" of nested lists takes one request, with drops and skips',
    async (step) => {
      const pipeline = await create(LISTS, { server, runOn: { [step]: 'server' } });
      const secret = 'x'.repeat(10_000);
      const { outputs, network, timings } = await timedRun(pipeline, {
        rows: [[1, 2, 3], [], [6, 4]],
        least: 2,
        secret,
      });
      const values = [[null, 8], [], [3]];
      expect(outputs).toEqual({ outer: values.map((row) => ({ inner: row.map((value) => ({ value })) })) });
      expect(network).toMatchObject({ requests: 1 });
      expect(network.sentBytes).toBeLessThan(200);
      expect(timings.steps).toMatchObject({ 'outer.inner.kept': { items: 5 }, 'outer.inner.mixed': { items: 2 } });
      expect((await timedRun(pipeline, { rows: [], least: 2, secret })).network).toBeUndefined();
    },
  );

  test.each(['each', 'net'])('"%s" stacks, and no items keep their shape with no request or model', async (step) => {
    const pipeline = await create(stacked(ABSENT), { server, runOn: { [step]: 'server' } });
    const { y } = await pipeline.run({ xs: [tensor([1, 3], 1, 2, 3), tensor([1, 3], 4, 5, 6)] });
    expect(y).toEqual(tensor([2, 1, 3], 2, 4, 6, 8, 10, 12));
    const { outputs, network } = await timedRun(pipeline, { xs: [] });
    expect([outputs.y, network, pipeline.backend.name]).toEqual([tensor([0, 1, 3]), undefined, 'none']);
  });

  test("a step here has the server's labels, unless this config gives its own", async () => {
    const bestOf = async (model) =>
      (await (await create(ranked(model, 1, 'local'), { server })).run({ x: [[1, 5, 2]] })).labels[0].label;
    const labels = write('labels.txt', 'un\ndeux\ntrois\n');
    expect(await Promise.all([bestOf(ABSENT), bestOf({ source: ABSENT, labels })])).toEqual(['two', 'deux']);
  });

  test('runs in the pipeline that was agreed, though another differs only in its labels', async () => {
    const pipeline = await create({ ...ranked(double, 2), name: 'welsh' }, { server });
    expect((await pipeline.run({ x: [[1, 5, 2]] })).labels[0].label).toBe('dau');
  });

  test('keeping a group here keeps the steps inside it', async () => {
    const config = stacked(double);
    config.steps.each.steps.net.runOn = 'server';
    const pipeline = await create(config, { server, runOn: { each: 'local' } });
    const { outputs, network } = await timedRun(pipeline, { xs: [tensor([1, 3], 1, 2, 3)] });
    expect([outputs.y, network, pipeline.placements]).toEqual([tensor([1, 1, 3], 2, 4, 6), undefined, []]);
  });

  test('a stateful step, or a group that has one, is refused; with auto it stays here', async () => {
    const steps = { memory: { use: 'remember', in: { a: 'x' } } };
    const config = {
      inputs: { x: 'number' },
      steps: { group: { steps, outputs: { x: 'memory.value' } } },
      outputs: { x: 'group.x' },
    };
    await expect(create(config, { server, runOn: { group: 'server' } })).rejects.toMatchObject({
      code: 'invalid-config',
      message: expect.stringMatching(/"group".*remember remembers things from frame to frame/),
    });
    const pipeline = await create(config, { server, runOn: { memory: 'auto' } });
    expect(await timedRun(pipeline, { x: 4 })).toMatchObject({ outputs: { x: 4 }, network: undefined });
  });

  test('check lists what crosses', async () => {
    const args = [CLI, 'check', writeConfig('checked', LISTS), '--run-on', 'mixed=server', '--run-on', 'kept=auto'];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    expect(stdout).toContain('outer.inner.kept may run on the server, and sends: item\n');
    expect(stdout).toContain('outer.inner.mixed runs on the server, and sends: kept.value, least\n');
  });
});

describe('a difference', () => {
  const mismatch = (...parts) => ({ code: 'server-mismatch', message: expect.stringMatching(parts.join('.*')) });

  test.each([
    ['an option', ranked(double, 3), ['step "best"', '"with.k" is 3 here, and 2 on the server']],
    ['a pinned model', ranked(triple, 2), ['step "net"', `${triple.sha256} here, and ${double.sha256} on the server`]],
    ['labels', ranked({ ...double, labels: ['a', 'b', 'c'] }, 2), ['step "best"', '"a".* here, and .*"one"']],
    [
      'a missing step',
      {
        inputs: { x: 'number' },
        steps: { tally: { use: 'count', in: { a: 'x' }, runOn: 'server' } },
        outputs: { n: 'tally' },
      },
      ['step "tally"', 'no such step', '"lists"'],
    ],
  ])('in %s is named at load, even with a fallback', async (_, config, parts) => {
    await expect(create(config, { server: { ...server, fallback: 'local' } })).rejects.toMatchObject(
      mismatch(...parts),
    );
  });

  test('in a model that is not pinned is named once it has been loaded here', async () => {
    await expect(create(oneModel(triple.source, 'auto'), { server })).rejects.toMatchObject(
      mismatch('model "net"', `${triple.sha256} here, and ${double.sha256} on the server`),
    );
  });

  test('elsewhere in the config is none', async () => {
    const config = {
      name: 'another',
      inputs: { raw: 'tensor' },
      models: { mine: { ...double, source: ABSENT } },
      steps: {
        before: { use: 'tensor.softmax', in: { tensor: 'raw' } },
        renamed: { runOn: 'server', in: { x: 'before.tensor' }, with: { model: 'mine' }, use: 'model.run' },
      },
      outputs: { result: 'renamed.y' },
    };
    const { result } = await (await create(config, { server })).run({ raw: [[0, 0, 0]] });
    expect(result).toEqual(tensor([1, 3], 2 / 3, 2 / 3, 2 / 3));
  });

  test('that a reload brings is named by the next run, and goes when it is undone', async (context) => {
    needs(context, 'slow');
    const own = await serve({ reloaded: oneModel(double) });
    const pipeline = await create(oneModel(ABSENT), { server: { url: own.url } });
    const runAfter = async (config) => {
      writeConfig('reloaded', config);
      own.child.kill('SIGHUP');
      await own.logged('reloaded', own.log.length);
      return pipeline.run({ x: [[1, 2, 3]] });
    };
    await expect(runAfter(oneModel(triple))).rejects.toMatchObject(
      mismatch(`${double.sha256} here, and ${triple.sha256}`),
    );
    expect(await runAfter(ranked(double, 1))).toEqual({ y: tensor([1, 3], 2, 4, 6) });
  });
});

test('--offload-only loads only the marked steps, and runs no whole pipeline', async (context) => {
  needs(context, 'slow');
  const withFirst = (first, net) => {
    const config = oneModel(net);
    const steps = {
      first: { use: 'model.run', with: { model: 'first' }, in: { x: 'x' } },
      net: { ...config.steps.net, in: { x: 'first.y' } },
    };
    return { ...config, models: { first, net }, steps };
  };
  const { url } = await serve({ half: withFirst(ABSENT, double) }, '--offload-only');
  const pipeline = await create(withFirst(triple, ABSENT), { server: { url } });
  expect(await pipeline.run({ x: [[1, 2, 3]] })).toEqual({ y: tensor([1, 3], 6, 12, 18) });
  const whole = await fetch(`${url}/pipelines/half/run`, { method: 'POST', body: '{"x":[[1,2,3]]}' });
  expect([whole.status, (await whole.json()).error.remedy]).toEqual([404, 'Serve it without --offload-only.']);
});
