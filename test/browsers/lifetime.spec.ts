import { expect } from '@playwright/test';
import { needsChromium } from '../support/browsers';
import { test } from '../support/in-page';
import { ROUNDS } from '../support/paths';
import { workersOf } from '../support/workers';

test('P10: after rounds of create, run and dispose, and a stopped load, no worker is left', async ({
  inPage,
  page,
  browser,
  browserName,
}, { project }) => {
  const rounds = project.name === 'chromium-wasm' ? ROUNDS : 3;
  test.setTimeout(600_000);
  const results = await inPage(async ({ create, url, scripted }, rounds) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const firsts = [];
    for (let round = 0; round < rounds; round++) {
      const pipeline = await create(oneModel(url('affine.onnx')));
      firsts.push((await pipeline.run({ x: [[round, 0, 0]] })).y.data[0]);
      await pipeline.dispose();
    }
    const stop = new AbortController();
    await create(oneModel(scripted('stalled', 'affine.onnx')), {
      signal: stop.signal,
      onProgress: () => stop.abort(),
    }).catch(() => {});
    return firsts;
  }, rounds);
  expect(results).toEqual(Array.from({ length: rounds }, (_, round) => 2 * round + 1));

  // Each worker holds a lock for life.
  await expect
    .poll(() => page.evaluate(async () => (await navigator.locks.query()).held), { timeout: 30_000 })
    .toEqual([]);
  if (browserName === 'chromium') await expect.poll(() => workersOf(browser), { timeout: 15_000 }).toEqual([]);
});

function needsChromiumOnWasm() {
  needsChromium('devtools');
  test.skip(test.info().project.metadata.backend !== 'wasm', 'names its own backend, and runs in chromium-wasm');
}

test('in Chromium no worker is nested, since such a one can outlive its end', async ({ inPage, page, browser }) => {
  needsChromiumOnWasm();
  await page.exposeFunction('listWorkers', () => workersOf(browser));
  const workers = await inPage(async ({ create, url }) => {
    const { oneModel, until } = await import('/test/conformance/helpers.js');
    await create(oneModel(url('affine.onnx')), { backend: 'wasm', threads: 3 });
    await until(async () => (await listWorkers()).length >= 5);
    return listWorkers();
  });
  // The pipeline's worker, two helpers of the compiler and two threads of ONNX Runtime.
  expect(workers.map(({ parentId }) => parentId)).toEqual(Array(5).fill(workers[0].parentFrameId));
  await expect.poll(() => workersOf(browser), { timeout: 15_000 }).toEqual([]);
});

test("a thread's script that is missing is an error, and leaves no worker", async ({ inPage, page, browser }) => {
  needsChromiumOnWasm();
  await page.context().route('**/helper-thread.js', (route) => route.fulfill({ status: 404 }));
  await inPage(async ({ create, url, expectError }) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const creating = create(oneModel(url('affine.onnx')), { backend: 'wasm', threads: 2 });
    await expectError(creating, 'worker-failed', 'A helper thread did not start');
  });
  await expect.poll(() => workersOf(browser), { timeout: 15_000 }).toEqual([]);
});
