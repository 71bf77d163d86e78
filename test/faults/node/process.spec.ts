import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { createPipeline } from 'inferloom';
import { oneModel } from '../../conformance/helpers.js';
import { FACE_MODELS } from '../../support/fixtures';
import { FIXTURES, ROUNDS } from '../../support/paths';
import { SOFTWARE_VULKAN } from '../../support/vulkan';

/** Runs a program in a process of its own, which must end by itself, with status 0 and nothing on stderr. */
async function runProgram(body, env = {}) {
  const program = `
    import { createPipeline } from 'inferloom';
    import { faces } from 'inferloom/faces';
    const oneModel = ${oneModel};
    const models = ${JSON.stringify(FACE_MODELS)};
    ${body}`;
  const options = {
    cwd: FIXTURES,
    env: { ...process.env, FORCE_COLOR: undefined, NO_COLOR: '1', ...env },
    timeout: 300_000,
  };
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', program],
    options,
  );
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

for (const backend of ['cpu', 'wasm']) {
  test(`P10: after ${ROUNDS} rounds on ${backend} and loads stopped at any moment, no thread is left and Node exits`, async () => {
    test.setTimeout(300_000);
    const result = await runProgram(`
      const live = new Set();
      process.on('worker', (worker) => live.add(worker.once('exit', () => live.delete(worker))));
      const config = { inputs: { image: 'image' }, models: { net: 'means.onnx' }, outputs: { y: 'net.means' }, steps: {
        pixels: { use: 'image.toTensor', with: { model: 'net', scale: 1 }, in: { image: 'image' } },
        net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } } } };
      let sum = 0;
      for (let round = 0; round < ${ROUNDS}; round++) {
        const pipeline = await createPipeline(config, { backend: '${backend}' });
        sum += (await pipeline.run({ image: 'blank.png' })).y.data[0];
        await pipeline.dispose();
      }
      const afterDispose = live.size;
      for (const ms of [1, 100, 200, 300, 400]) {
        await createPipeline(faces(), { models, backend: '${backend}', signal: AbortSignal.timeout(ms) }).then((p) => p.dispose(), () => {});
      }
      process.on('exit', () => console.log(JSON.stringify({ sum, afterDispose, atExit: live.size })));`);
    expect(result).toEqual({ sum: 0x80 * ROUNDS, afterDispose: 0, atExit: 0 });
  });

  test(`a pipeline on ${backend} that is never disposed does not keep Node alive`, async () => {
    const found = await runProgram(`
      const pipeline = await createPipeline(faces(), { models, backend: '${backend}' });
      console.log((await pipeline.run({ image: 'group.png' })).faces.length);`);
    expect(found).toBe(3);
  });
}

for (const ending of ['process.exit()', 'await pipeline.dispose()']) {
  test(`${ending} in the middle of native runs does not abort the process`, async () => {
    const found = await runProgram(`
      const pipeline = await createPipeline(faces(), { models, backend: 'cpu' });
      const runs = Array.from({ length: 30 }, () => pipeline.run({ image: 'group.png' }).catch(() => {}));
      console.log((await runs[0]).faces.length);
      await new Promise((resolve) => setTimeout(resolve, 10));
      ${ending};`);
    expect(found).toBe(3);
  });
}

test('neither engine nor codec loads on the main thread, and telemetry is off', async () => {
  const result = await runProgram(
    `const pipeline = await createPipeline(faces(), { models });
    await pipeline.run({ image: 'group.jpg' });
    const loaded = Object.keys((await import('node:module')).createRequire(import.meta.url).cache).filter((path) => /sharp|onnx/.test(path));
    console.log(JSON.stringify({ loaded, backend: pipeline.backend.name, telemetryOff: process.env.ORT_DISABLE_TELEMETRY }));`,
    { ORT_DISABLE_TELEMETRY: undefined },
  );
  expect(result).toEqual({ loaded: [], backend: 'cpu', telemetryOff: '1' });
});

test('the event loop turns while a TypeScript step blocks its thread', async () => {
  const pipeline = await createPipeline(
    {
      inputs: { flags: 'json' },
      steps: { block: { use: 'block', in: { flags: 'flags' } } },
      outputs: { woken: 'block.woken' },
    },
    { worker: new URL('./blocking-step.ts', import.meta.url) },
  );
  const flags = new Int32Array(new SharedArrayBuffer(4));
  const waker = setInterval(() => Atomics.notify(flags, 0), 10);
  expect(await pipeline.run({ flags: [flags] })).toEqual({ woken: 'ok' });
  clearInterval(waker);
  await pipeline.dispose();
});

test('a named backend that is missing is one clear error', async () => {
  const error = await createPipeline(oneModel(join(FIXTURES, 'affine.onnx')), {
    backend: process.platform === 'win32' ? 'coreml' : 'dml',
  }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'backend-unavailable', message: expect.stringContaining('"auto"') });
});

test('ONNX Runtime and TensorFlow.js both run on WebGPU in Node', async () => {
  test.skip(!SOFTWARE_VULKAN, "needs Chromium's software Vulkan driver, and libvulkan1");
  const results = await runProgram(
    `const results = [];
    for (const model of ['affine.onnx', 'graph/model.json', 'layers/model.json']) {
      const pipeline = await createPipeline(oneModel(model), { backend: 'webgpu' });
      results.push([pipeline.backend.name, ...(await pipeline.run({ x: [[1, 2, 3]] })).y.data]);
      await pipeline.dispose();
    }
    console.log(JSON.stringify(results));`,
    { VK_ICD_FILENAMES: SOFTWARE_VULKAN, XDG_RUNTIME_DIR: FIXTURES },
  );
  expect(results).toEqual([
    ['webgpu', 3, 5, 7],
    ['webgpu', 14.5, 0],
    ['webgpu', 14.5, 0],
  ]);
});
