import { expect } from '@playwright/test';
import { test } from '../../support/in-page';
import { lacking } from '../../support/paths';

// A worker that is replaced takes its buffers along. One that survives a failure must put them back in its pool.
test('runs that fail or are aborted with their picture on the GPU keep no buffer', async ({ inPage }) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  const { outcomes, counts } = await inPage(async ({ create, url }) => {
    const { askGpu, meansOf, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
    const config = meansOf(url('means.onnx'));
    config.inputs.action = 'string';
    config.steps.act = { use: 'test.act', in: { action: 'action' } };
    config.outputs.runs = 'act.runs';
    const pipeline = await create(config, { worker: watchedWorker, concurrency: 1 });
    const image = new ImageData(new Uint8ClampedArray(256).fill(255), 8, 8);
    const attempt = (action, signal) =>
      pipeline.run({ image, action }, { signal }).then(
        ({ means }) => String(means.data),
        ({ name }) => name,
      );
    const outcomes = new Set();
    for (let round = 0; round < 40; round++) {
      if (round === 10) await askGpu();
      outcomes.add(await attempt('throw'));
      outcomes.add(await attempt('wait', AbortSignal.timeout(20)));
      outcomes.add(await attempt('count'));
    }
    return { outcomes: [...outcomes], counts: await askGpu() };
  });
  expect(outcomes).toEqual(['InferloomError', 'TimeoutError', '255,255,255']);
  // The pool may still grow by a few. A leak would take one for each of the 30 rounds that are counted.
  expect(counts.buffersMade).toBeLessThan(15);
});
