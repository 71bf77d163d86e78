import { expect } from '@playwright/test';
import { test } from '../support/in-page';
import { ROUNDS } from '../support/paths';

test(`P10: after ${ROUNDS} rounds of create, run and dispose, and a stopped load, no worker is left`, async ({
  inPage,
  page,
  browser,
}) => {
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
  }, ROUNDS);
  expect(results).toEqual(Array.from({ length: ROUNDS }, (_, round) => 2 * round + 1));

  // The browser's own list has the engine's nested threads too.
  const session = await browser.newBrowserCDPSession();
  const workers = async () =>
    (await session.send('Target.getTargets')).targetInfos.filter(({ type }) => type === 'worker');
  await expect.poll(async () => [...page.workers(), ...(await workers())], { timeout: 15_000 }).toEqual([]);
});
