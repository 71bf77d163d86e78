import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createPipeline, type Timings } from 'inferloom';
import { afterAll, onTestFinished } from 'vitest';
import { GraphBuilder } from '../../support/graph-builder';
import { startServer } from '../../support/serve';

export const STEPS = fileURLToPath(new URL('steps.js', import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'inferloom-offload-'));
const servers = [];
afterAll(async () => {
  await Promise.all(servers.map((server) => server.stop('SIGKILL')));
  rmSync(folder, { recursive: true });
});

export const pathOf = (name) => join(folder, name);

export function write(name, content) {
  writeFileSync(pathOf(name), content);
  return pathOf(name);
}

export const writeConfig = (name, config) => write(`${name}.json`, JSON.stringify({ modules: [STEPS], ...config }));

/** y = factor × x, for rows of 3. */
export function timesModel(factor) {
  const graph = new GraphBuilder();
  const product = graph.op('Mul', [graph.input('x', ['batch', 3]), graph.constant(Float32Array.of(factor))]);
  graph.output('y', product, ['batch', 3]);
  const { bytes } = graph.finish();
  return { source: write(`times-${factor}.onnx`, bytes), sha256: createHash('sha256').update(bytes).digest('hex') };
}

/** The real command, with these configs. It lasts until the file's tests are over. */
export async function serve(configs, ...flags) {
  const named = Object.entries(configs).flatMap(([name, config]) => ['-c', writeConfig(name, config)]);
  const options = { cwd: folder, env: { OFFLOAD_SIDE: 'server' } };
  const server = await startServer([...named, '--workers', '1', '--threads', '1', ...flags], options);
  servers.push(server);
  return server;
}

/** A pipeline that ends with the test. */
export async function create(config, options = {}) {
  const pipeline = await createPipeline(config, { worker: STEPS, threads: 1, ...options });
  onTestFinished(() => pipeline.dispose());
  return pipeline;
}

export async function timedRun(pipeline, inputs) {
  let timings: Timings;
  const outputs = await pipeline.run(inputs, { onTimings: (given) => (timings = given) });
  return { outputs, network: timings.network, timings };
}

export const tensor = (shape, ...values) => ({ type: 'float32', shape, data: Float32Array.from(values) });

/** One step that says which side ran it. */
export const where = (runOn = 'server') => ({
  inputs: { task: 'json' },
  steps: { probe: { use: 'where', in: { task: 'task' }, runOn } },
  outputs: { side: 'probe.side' },
});

export const oneModel = (model, runOn = 'server') => ({
  inputs: { x: 'tensor' },
  models: { net: model },
  steps: { net: { use: 'model.run', with: { model: 'net' }, in: { x: 'x' }, runOn } },
  outputs: { y: 'net.y' },
});
