import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { ARRAY_OF, sizeOf } from '../../../packages/core/src/values/tensor';
import { DATA, LANDSCAPE, needs } from '../../support/paths';
import { askOpenVino } from './oracle';
import { planesOf, rowsOf } from './pixels';
import { realModels } from './real-models';
import { errorOf, expectOutputs, portsOf, readRunnable } from './run';

const CREW = join(DATA, 'crews/groups/sts-106.jpg');

/** Runs a model as a user's pipeline does, with its tensors by their own names. */
async function open(context, source, { shapes, ...options } = {}) {
  const { inputs, outputs } = await readRunnable(source);
  const numbered = (ports, prefix, pair) => Object.fromEntries(ports.map(({ name }, i) => pair(name, `${prefix}${i}`)));
  const pipeline = await createPipeline(
    {
      inputs: numbered(inputs, 'in', (_, own) => [own, 'tensor']),
      models: { net: { source, ...(shapes && { shapes }) } },
      steps: {
        net: {
          use: 'model.run',
          with: { model: 'net', outputs: numbered(outputs, 'out', (name, own) => [own, name]) },
          in: numbered(inputs, 'in', (name, own) => [name, own]),
        },
      },
      outputs: numbered(outputs, 'out', (_, own) => [own, `net.${own}`]),
    },
    options,
  );
  context.onTestFinished(() => pipeline.dispose());
  async function run(tensors) {
    const results = await pipeline.run(numbered(inputs, 'in', (name, own) => [own, tensors[name]]));
    return numbered(outputs, 'out', (name, own) => [name, results[own]]);
  }
  return { run, engine: pipeline.backend.models.net.engine };
}

function sample({ type, shape: declared }, seed = 0) {
  const shape = declared.map((length) => length ?? 3);
  const numbers = Array.from({ length: sizeOf(shape) }, (_, i) => (i + 1) * 28.25 + seed);
  return { type, shape, data: type === 'string' ? numbers.map((n) => `é ${n}`) : ARRAY_OF[type].from(numbers) };
}

test("the tiny models of OpenVINO Model Server's tests give what OpenVINO gives", async (context) => {
  needs(context, 'data', 'python');
  const paths = globSync('ovms/**/*.xml', { cwd: DATA, absolute: true }).filter((path) => !path.includes('summator'));
  expect(paths.length).toBeGreaterThanOrEqual(7);
  const programs = await Promise.all(paths.map((path) => readRunnable(path)));
  const answers = await askOpenVino(paths.map((path, i) => ({ path, runs: [programs[i].inputs.map(sample)] })));
  for (const [i, { path, inputs, outputs, runs }] of answers.entries()) {
    expect([portsOf(programs[i].inputs), portsOf(programs[i].outputs)], path).toEqual([inputs, outputs]);
    expect(await (await open(context, path)).run(runs[0].inputs), path).toEqual(runs[0].outputs);
  }
});

test('a state that is fed back gives the running sums that OpenVINO gives', async (context) => {
  needs(context, 'data', 'python');
  const path = join(DATA, 'ovms/src/test/summator/1/summator.xml');
  const port = { type: 'float32', shape: [1, 1] };
  const [{ runs }] = await askOpenVino([{ path, runs: [1, 2, 3].map((seed) => [sample(port, seed)]) }]);
  const model = await open(context, path);
  let state = { ...port, data: new Float32Array(1) };
  for (const { inputs, outputs } of runs) {
    const { state_next, ...rest } = await model.run({ ...inputs, state });
    expect(rest).toEqual(outputs);
    state = state_next;
  }
  expect([...state.data]).toEqual([3 * 28.25 + 6]);
});

const BACKENDS = [{ backend: 'cpu', compile: false }, { backend: 'wasm', compile: false }, { backend: 'wasm' }];

async function modelsFor(context, precision?) {
  needs(context, 'data', 'python', 'slow');
  return realModels(precision).catch((error) => {
    if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
    throw error;
  });
}

/** Compares each run with OpenVINO's on every engine, and gives OpenVINO's outputs. */
async function compare(context, path, tensors, { shapes, backends = BACKENDS.slice(0, 2) } = {}) {
  const [{ runs }] = await askOpenVino([{ path, runs: tensors.map((tensor) => [tensor]), reshape: true }]);
  const engines = [];
  for (const options of backends) {
    const model = await open(context, path, { ...options, shapes });
    let worst = 0;
    for (const { inputs, outputs } of runs) {
      const actual = await model.run(inputs);
      expectOutputs(actual, outputs, 2e-5, model.engine);
      worst = Math.max(worst, ...Object.keys(outputs).map((name) => errorOf(actual[name], outputs[name])));
    }
    await context.annotate(`${model.engine} differs by ${worst.toExponential(1)}`);
    engines.push(model.engine);
  }
  return { engines, outputs: runs.map(({ outputs }) => outputs) };
}

for (const precision of ['fp32', 'fp16']) {
  test(`a real face detector in ${precision} gives OpenVINO's rows`, { timeout: 180_000 }, async (context) => {
    const { detectorXml } = await modelsFor(context, precision);
    const photos = await Promise.all([CREW, LANDSCAPE].map((photo) => planesOf([photo], 300)));
    const { outputs } = await compare(context, detectorXml, photos);
    expect(outputs.map(({ output }) => rowsOf(output).filter(([, , score]) => score > 0.7).length)).toEqual([7, 0]);
  });

  test(`ResNet-18 in ${precision} gives OpenVINO's features, compiled too`, { timeout: 180_000 }, async (context) => {
    const { embedderXml } = await modelsFor(context, precision);
    const photos = await Promise.all([CREW, LANDSCAPE].map((photo) => planesOf([photo], 112)));
    const { engines } = await compare(context, embedderXml, photos, { backends: BACKENDS });
    expect(engines).toEqual(['onnxruntime-node', 'onnxruntime-web', 'compiled']);
  });
}

test('O7: with a batch of 2, the same image twice has the same boxes under ids 0 and 1', async (context) => {
  const { detectorXml } = await modelsFor(context);
  const [shapes, input] = [{ '*': [2] }, await planesOf([CREW, CREW], 300)];
  expect((await readRunnable(detectorXml, { shapes })).outputs[0].shape).toEqual([1, 1, 400, 7]);
  await compare(context, detectorXml, [input], { shapes });
  const { output } = await (await open(context, detectorXml, { shapes })).run({ input });
  const rows = rowsOf(output);
  const [first, second] = [0, 1].map((id) => rows.filter(([image]) => image === id).map((row) => row.slice(1)));
  expect(first.length).toBeGreaterThanOrEqual(7);
  expect(second).toEqual(first);
  expect(output.data[2 * first.length * 7]).toBe(-1);
});

test('real networks take other sizes, fixed or free, as OpenVINO reshapes them', async (context) => {
  const { detectorXml, embedderXml } = await modelsFor(context);
  const photos = await planesOf([CREW, LANDSCAPE], 320, 240);
  for (const shape of [photos.shape, [null, 3, null, null]])
    await compare(context, detectorXml, [photos], { shapes: { input: shape } });

  const shapes = { '*': [null] };
  expect(await readRunnable(embedderXml, { shapes })).toMatchObject({
    batched: true,
    inputs: [{ name: 'input.1', shape: [null, 3, 112, 112], layout: 'NCHW' }],
    outputs: [{ name: '338', shape: [null, 512] }],
  });
  await compare(context, embedderXml, [await planesOf([CREW, LANDSCAPE, CREW], 112)], { shapes, backends: BACKENDS });
});
