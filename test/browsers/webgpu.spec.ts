import { expect } from '@playwright/test';
import { GraphBuilder } from '../support/graph-builder';
import { test } from '../support/in-page';
import { seeded, uniform } from '../support/random';
import { test as appTest, REFUSE_SHARED_MEMORY } from './hosts-app';

test('auto passes over a software adapter, and says why', async ({ inPage }) => {
  const { isSoftware, backend } = await inPage(async ({ create, url }) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const { info } = await navigator.gpu.requestAdapter();
    return {
      isSoftware: info.isFallbackAdapter,
      backend: (await create(oneModel(url('affine.onnx')), { backend: 'auto' })).backend,
    };
  });
  expect(backend).toMatchObject({
    name: 'wasm',
    reason: expect.stringContaining(isSoftware ? 'software' : 'if that proves faster'),
  });
});

test('auto moves just the model that the GPU cannot run to WASM, and says why', async ({ inPage }) => {
  const { first, backend, outputs } = await inPage(async ({ create, url }) => {
    const { runTrials } = await import('/test/browsers/gpu-helpers.js');
    const run = (model, input) => ({ use: 'model.run', with: { model }, in: { input } });
    const pipeline = await create(
      {
        inputs: { x: 'tensor', wide: 'tensor' },
        models: { affine: url('affine.onnx'), layers: url('layers/model.json'), double: url('float64.onnx') },
        // One after another, since the worker's clock moves whenever it is read.
        steps: {
          affine: run('affine', 'x'),
          layers: { ...run('layers', 'x'), when: 'affine.y' },
          double: { ...run('double', 'wide'), when: 'layers.output' },
        },
        outputs: { affine: 'affine.y', layers: 'layers.output', double: 'double.y' },
      },
      // This worker reports its adapter as hardware, and a run as 100 ms on WASM and 5 on the GPU.
      {
        backend: 'auto',
        worker: () => new Worker('/test/conformance/page-worker.js', { type: 'module', name: 'hardware-gpu 100 5' }),
      },
    );
    const first = pipeline.backend.models.affine;
    const results = await runTrials(pipeline, { x: [[1, 2, 3]], wide: [0.1] });
    return { first, backend: pipeline.backend, outputs: Object.values(results).map(({ data }) => [...data]) };
  });
  expect(first).toMatchObject({ name: 'wasm' });
  expect(outputs).toEqual([[3, 5, 7], [14.5, 0], [0.2]]);
  expect(backend).toMatchObject({
    name: 'webgpu',
    models: {
      affine: { name: 'webgpu', reason: 'It takes 5.0 ms on the GPU, and 100.0 ms on WASM.' },
      layers: { name: 'webgpu' },
      double: { name: 'wasm', reason: expect.stringMatching(/Not webgpu.*Add/) },
    },
  });
});

for (const [times, reason, assets] of [
  ['1 0.1', 'It moves to the GPU if that proves faster.', ['engines-trial.js']],
  ['30 40', 'It takes 40.0 ms on the GPU, and 30.0 ms on WASM.', ['engines-trial.js', 'web-worker-gpu.js']],
]) {
  test(`auto leaves a model on WASM: ${reason}`, async ({ inPage, page }) => {
    const fetched = new Set();
    page.context().on('request', (request) => fetched.add(/assets\/(.*(gpu|ort-|trial).*)/.exec(request.url())?.[1]));
    const backend = await inPage(async ({ create, url }, name) => {
      const { meansOf, runTrials } = await import('/test/browsers/gpu-helpers.js');
      const worker = () => new Worker('/test/conformance/page-worker.js', { type: 'module', name });
      const pipeline = await create(meansOf(url('means.onnx')), { backend: 'auto', worker });
      await runTrials(pipeline, { image: new ImageData(4, 4) }, name.endsWith('0.1') ? 20 : Infinity);
      return pipeline.backend;
    }, `hardware-gpu ${times}`);
    expect(backend.models.net).toMatchObject({ name: 'wasm', reason: expect.stringContaining(reason) });
    expect([...fetched].filter(Boolean)).toEqual(assets);
  });
}

test('under auto, a stream and its deferred work move to the GPU, and no frame is lost or wrong', async ({
  inPage,
}) => {
  const { wrong, names } = await inPage(async ({ create, url }) => {
    const { meansOf } = await import('/test/browsers/gpu-helpers.js');
    const { steps, outputs, inputs } = meansOf(url('means.onnx'));
    const later = { pixels: steps.pixels, other: { ...steps.net, with: { model: 'other' } } };
    const config = {
      inputs,
      models: { net: url('means.onnx'), other: url('means.onnx') },
      steps: {
        ...steps,
        count: { use: 'test.count' },
        later: {
          defer: 'count.frames',
          steps: { inner: later.pixels, other: { ...later.other, in: { input: 'inner.tensor' } } },
          outputs: { means: 'other.means' },
        },
      },
      outputs: { ...outputs, later: 'later.means' },
    };
    const worker = () => new Worker('/test/conformance/page-worker.js', { type: 'module', name: 'slow-wasm' });
    const pipeline = await create(config, { worker, backend: 'auto', threads: 1 });
    const names = () => Object.values(pipeline.backend.models).map(({ name }) => name);
    function* frames() {
      for (let index = 0; ; index++)
        yield new ImageData(
          new Uint8ClampedArray(64).map((_, i) => (i % 4 < 3 ? index % 256 : 255)),
          4,
          4,
        );
    }
    let [index, wrong, settled] = [0, 0, 0];
    for await (const { means } of pipeline.stream(frames(), { everyFrame: true })) {
      if (Math.abs(means.data[0] - (index++ % 256)) > 1e-3) wrong++;
      if (pipeline.backend.reason.includes('Not webgpu')) break;
      if (String(names()) === 'webgpu,webgpu' && ++settled === 5) break;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    return { wrong, names: Object.values(pipeline.backend.models).map(({ name, reason }) => `${name}: ${reason}`) };
  });
  expect({ wrong, names }).toEqual({
    wrong: 0,
    names: Array(2).fill(expect.stringMatching(/^webgpu: It takes \S+ ms on the GPU, and \d+00.0 ms on WASM.$/)),
  });
});

for (const [engine, compile] of [
  ['the compiler', true],
  ["ONNX Runtime's replays", false],
]) {
  test(`on ${engine}, a run is one submission and one read, and each input gives its own result`, async ({
    inPage,
    consoleLines,
  }) => {
    // More layers than ONNX Runtime puts in one submission.
    const graph = new GraphBuilder();
    const random = seeded(6);
    let x = graph.input('x', ['batch', 3, 'height', 'width']);
    for (let layer = 0; layer < 20; layer++)
      x = graph.op('Tanh', [graph.conv(x, { shape: [3, 3, 1, 1], data: uniform(random, 9, -1.5, 1.5) }, undefined)]);
    graph.output('y', x, ['batch', 3, 'height', 'width']);
    graph.output('z', graph.op('Flatten', [graph.op('Relu', [x])]), ['batch', 'size']);
    const { worst, counts } = await inPage(
      async ({ create }, { bytes, compile }) => {
        const { askGpu, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
        const config = {
          inputs: { image: 'image' },
          models: { net: Uint8Array.from(bytes) },
          steps: {
            pixels: { use: 'image.toTensor', with: { mean: 128, scale: 128 }, in: { image: 'image' } },
            net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
          },
          outputs: { y: 'net.y', z: 'net.z' },
        };
        const [gpu, cpu] = [
          await create(config, { worker: watchedWorker, compile }),
          await create(config, { backend: 'wasm' }),
        ];
        let worst = 0;
        // Two sizes take turns. The last four calls are the 9th and 10th of each, on which no check falls.
        for (let call = 0; call < 20; call++) {
          if (call === 16) await askGpu();
          const side = 4 + (call % 2);
          const data = Uint8ClampedArray.from({ length: side * side * 4 }, (_, i) =>
            i % 4 < 3 ? (i * 37 + call * 91) % 256 : 255,
          );
          const image = new ImageData(data, side, side);
          const [found, expected] = [await gpu.run({ image }), await cpu.run({ image })];
          for (const name of ['y', 'z'])
            worst = Math.max(worst, ...expected[name].data.map((value, i) => Math.abs(value - found[name].data[i])));
        }
        return { worst, counts: await askGpu() };
      },
      { bytes: [...graph.finish().bytes], compile },
    );
    expect(worst).toBeLessThan(0.005);
    expect(counts).toMatchObject({ submissions: 4, reads: 4, buffersMade: 0, ...(compile && { objectsMade: 0 }) });
    expect(consoleLines).toEqual([]);
  });
}

appTest('P8: where shared memory throws RangeError, WebGPU still runs', async ({ openApp }) => {
  const { run } = await openApp({ prelude: REFUSE_SHARED_MEMORY });
  expect(await run('affine.onnx', { backend: 'webgpu' })).toMatchObject({ name: 'webgpu', y: [7, 11, 15] });
});

test.describe('S8: a buffer that cannot be allocated', () => {
  for (const [what, backend] of [
    ['a picture', 'webgpu'],
    ['a picture that is only read back', 'webgpu'],
    ['a picture, under auto,', 'auto'],
  ]) {
    test(`for ${what} costs a stream that frame, and never gives it the last one's result`, async ({ inPage }) => {
      const seen = await inPage(
        async ({ create, url }, { backend, isReadBack }) => {
          const { askGpu, meansOf, runTrials } = await import('/test/browsers/gpu-helpers.js');
          const config = meansOf(url('means.onnx'));
          if (isReadBack) {
            config.steps.net.when = { value: 'image.width', below: 8 };
            config.steps.small = { use: 'image.resize', with: { size: 1 }, in: { image: 'image' } };
            config.outputs = { means: 'small.image' };
          }
          const worker = () => new Worker('/test/browsers/short-gpu-worker.js', { type: 'module', name: 'gpu 100 5' });
          const pipeline = await create(config, { worker, backend });
          await runTrials(pipeline, { image: new ImageData(4, 4) });
          const seen = [pipeline.backend.name];
          const grey = (level, side) =>
            new ImageData(
              new Uint8ClampedArray(side * side * 4).map((_, i) => (i % 4 < 3 ? level : 255)),
              side,
            );
          async function* frames() {
            yield grey(10, 4);
            await askGpu('run short');
            yield* [grey(20, 128), grey(30, 128)];
          }
          const onError = ({ code, reason }) => seen.push(`${code}: ${reason}`);
          for await (const { means } of pipeline.stream(frames(), { everyFrame: true, onError }))
            seen.push(means.data[0]);
          return [...seen, `${pipeline.backend.name}: ${pipeline.backend.reason}`];
        },
        { backend, isReadBack: what.includes('read back') },
      );
      expect(seen).toEqual([
        'webgpu',
        10,
        expect.stringMatching(/^device-lost: The GPU refused some work: .*size/),
        30,
        expect.stringMatching(backend === 'auto' ? /^wasm: Not webgpu: The GPU refused/ : /^webgpu/),
      ]);
    });
  }

  for (const model of ['affine.onnx', 'layers/model.json']) {
    test(`inside the engine of ${model} fails the run, and the next is right`, async ({ inPage }) => {
      const last = await inPage(async ({ create, url, expectError }, model) => {
        const { oneModel } = await import('/test/conformance/helpers.js');
        const { askGpu, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
        const pipeline = await create(oneModel(url(model)), { worker: watchedWorker });
        const x = { type: 'float32', shape: [8192, 3], data: new Float32Array(8192 * 3).fill(1) };
        await askGpu('run short');
        await expectError(pipeline.run({ x }), 'device-lost', 'The GPU refused some work');
        return (await pipeline.run({ x })).y.data[0];
      }, model);
      expect(last).toBe(model === 'affine.onnx' ? 3 : 6.5);
    });
  }

  test("for a model's weights leaves that model on WASM under auto, and the others on the GPU", async ({ inPage }) => {
    const graph = new GraphBuilder();
    const weights = graph.constant(new Float32Array(3 * 8192).fill(2), [3, 8192]);
    graph.output('y', graph.op('MatMul', [graph.input('x', [1, 3]), weights]), [1, 8192]);
    const found = await inPage(
      async ({ create, url }, bytes) => {
        const { runTrials } = await import('/test/browsers/gpu-helpers.js');
        const run = (model) => ({ use: 'model.run', with: { model }, in: { input: 'x' } });
        const config = {
          inputs: { x: 'tensor' },
          models: { wide: Uint8Array.from(bytes), affine: url('affine.onnx') },
          steps: { wide: run('wide'), affine: run('affine') },
          outputs: { wide: 'wide.y', affine: 'affine.y' },
        };
        const worker = () =>
          new Worker('/test/browsers/short-gpu-worker.js?short', { type: 'module', name: 'gpu 100 5' });
        const pipeline = await create(config, { worker, backend: 'auto' });
        const { wide, affine } = await runTrials(pipeline, { x: [[1, 2, 3]] });
        return { ...pipeline.backend.models, values: [wide.data[0], affine.data[0]] };
      },
      [...graph.finish().bytes],
    );
    expect(found).toMatchObject({
      wide: { name: 'wasm', reason: expect.stringContaining('The GPU refused some work') },
      affine: { name: 'webgpu' },
      values: [12, 3],
    });
  });
});
