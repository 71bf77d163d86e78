// M12: all the workers of one pipeline have the model that the first loaded.
import { createPipeline } from 'inferloom';
import { expect, onTestFinished, test } from 'vitest';
import { setUp } from '../../../packages/store/test/starts';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { CONFIGS, workshop } from './support';

const { serve, write } = workshop();

function times(factor) {
  const graph = new GraphBuilder();
  graph.output('y', graph.op('Mul', [graph.input('x', ['n']), graph.constant(Float32Array.of(factor))]), ['n']);
  return graph.finish().bytes;
}
const configOf = (net) => ({
  ...CONFIGS.obey,
  inputs: { x: 'tensor', order: 'json' },
  models: { net },
  steps: { ...CONFIGS.affine.steps, ...CONFIGS.obey.steps },
  outputs: { y: 'y.output', tag: 'done.tag' },
});
const [ONE, CRASH] = [{}, { crash: true }].map((order) => ({ x: [1], order }));

test("a server's new worker asks nothing of a URL, and a reload does", async () => {
  const host = await setUp({ '/m.onnx': times(2) });
  write('remote.json', JSON.stringify(configOf(`${host.url}/m.onnx`)));
  const server = await serve('-c remote.json --workers 1 --threads 1', { INFERLOOM_CACHE: host.cache });
  host.files['/m.onnx'] = times(3);
  host.requests.length = 0;
  expect((await server.run('remote', CRASH)).status).toBe(500);
  expect([(await server.run('remote', ONE)).outputs.y.data, host.requests]).toEqual([[2], []]);
  server.child.kill('SIGHUP');
  await server.logged('reloaded');
  expect((await server.run('remote', ONE)).outputs.y.data).toEqual([3]);
});

test('a worker that finds another model is refused', async () => {
  write('local.onnx', times(2));
  write('local.json', JSON.stringify(configOf('local.onnx')));
  const server = await serve('-c local.json --workers 1 --threads 1');
  write('local.onnx', times(3));
  await server.run('local', CRASH);
  expect((await server.run('local', ONE)).status).toBe(503);
});

test("the library's restarted worker outlives its model's URL, and a new pipeline does not", async () => {
  const host = await setUp({ '/m.onnx': times(2) });
  const create = () => createPipeline(configOf(`${host.url}/m.onnx`), { threads: 1 });
  const pipeline = await create();
  onTestFinished(() => pipeline.dispose());
  host.files = {};
  await expect(pipeline.run(CRASH)).rejects.toMatchObject({ code: 'worker-failed' });
  expect([...(await pipeline.run(ONE)).y.data]).toEqual([2]);
  await expect(create()).rejects.toThrow('404');
});
