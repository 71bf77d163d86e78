import { expect, test } from '@playwright/test';
import { workersOf } from '../../support/workers';
import { skipUnlessWanted, titleOf, tryCell } from './matrix';
import { PATIENTLY, setStage } from './stage';

const WASM = { backend: 'wasm', threads: 2 };
const GPU = { fault: 'device', options: { backend: 'webgpu' }, seeds: 1 };
const OFFLOADED = { config: { runOn: 'server' }, options: WASM };
const FALLBACK = { ...OFFLOADED, options: { ...WASM, server: { fallback: 'local' } }, note: 'with a fallback' };
// The library's own scripts come over the same network, and so does the worker's.
const NETWORK = {
  fault: 'network',
  codes: ['download-failed', 'server-unavailable', 'worker-failed', 'backend-unavailable'],
};
// The server is gone for good, so the run has a model and an engine to fetch over the failing network.
const FALLING_BACK = { ...FALLBACK, losesServer: true, pair: 'twoEngines', note: 'as it falls back' };

const CELLS = [
  { fault: 'worker', activity: 'load', options: WASM, seeds: 3 },
  { fault: 'worker', activity: 'run', options: WASM },
  { fault: 'worker', activity: 'stream', options: { ...WASM, early: true } },
  { activity: 'load', ...GPU },
  { activity: 'run', ...GPU },
  { activity: 'stream', ...GPU },
  { activity: 'run', ...GPU, pair: 'tfjs', note: 'under TensorFlow.js' },
  { activity: 'load', ...NETWORK, options: { ...WASM, early: true }, seeds: 4 },
  { activity: 'run', ...NETWORK, ...FALLING_BACK },
  { activity: 'stream', ...NETWORK, ...OFFLOADED, everyFrame: true },
  { fault: 'server', activity: 'load', ...OFFLOADED, seeds: 1 },
  { fault: 'server', activity: 'run', ...FALLBACK, codes: [], seeds: 1 },
  { fault: 'server', activity: 'stream', ...OFFLOADED, seeds: 1 },
];

for (const [index, cell] of CELLS.entries()) {
  test(titleOf(cell), async ({ page, browser }) => {
    skipUnlessWanted(cell);
    const stage = await setStage(cell);
    page.on('console', (message) => message.text().startsWith('Unhandled') && console.log(message.text()));
    try {
      const home = process.env.ISOLATED_ORIGIN;
      // A browser waits for a stalled script for as long as it likes, so those are only ever cut.
      const origin = cell.fault === 'network' ? await stage.network.route(() => home, false) : home;
      await page.exposeFunction('askStage', stage.ask);
      await page.goto(`${origin}/test/conformance/page.html`);
      await tryCell(cell, index, stage, async (plan) => {
        const outcome = await page.evaluate(
          `import('/test/faults/chaos/page-world.js').then(({ trial }) => trial(${JSON.stringify(plan)}))`,
        );
        // A worker's GPU device and buffers end with it.
        await expect.poll(() => workersOf(browser), PATIENTLY).toEqual([]);
        return outcome;
      });
    } finally {
      await stage.close();
    }
  });
}

test('a worker that ends before it is ready is given up after a minute', async ({ page }) => {
  await page.clock.install();
  await page.goto(`${process.env.ISOLATED_ORIGIN}/test/conformance/page.html`);
  await page.evaluate(`import('inferloom').then(({ createPipeline }) => {
    const worker = () => new Worker(URL.createObjectURL(new Blob(['close()'], { type: 'text/javascript' })));
    globalThis.outcome = createPipeline({}, { worker }).catch(({ code, reason }) => [code, reason]);
  })`);
  await page.clock.fastForward(60_000);
  expect(await page.evaluate('outcome')).toEqual(['worker-failed', 'The worker did not answer in 60 s.']);
});
