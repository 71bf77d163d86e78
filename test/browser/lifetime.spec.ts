import { expect } from '@playwright/test';
import { test } from '../support/in-page';
import { ROUNDS } from '../support/paths';

// Chromium sometimes keeps a worker that had threads, after it is ended: see docs/browsers.md.
test.describe.configure({ retries: 2 });

test('P10: after rounds of create, run and dispose, and a stopped load, no worker is left', async ({
  inPage,
  page,
  browser,
  browserName,
}) => {
  const rounds = browserName === 'chromium' ? ROUNDS : 3;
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
  if (browserName !== 'chromium') return;

  // The browser's own list has the engine's nested threads too.
  const session = await browser.newBrowserCDPSession();
  const workers = async () =>
    (await session.send('Target.getTargets')).targetInfos.filter(({ type }) => type === 'worker');
  await expect.poll(async () => [...page.workers(), ...(await workers())], { timeout: 15_000 }).toEqual([]);
});
