import { copyFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { findChromium } from '../scripts/chromium.js';
import { writeFixtures } from '../test/support/fixtures';
import { FIXTURES, lacking } from '../test/support/paths';
import { startServer } from '../test/support/server';

export const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '8' },
    threads: { type: 'string', default: '2' },
    backend: { type: 'string', default: 'wasm' },
    yunet: { type: 'string' },
    steps: { type: 'boolean' },
    only: { type: 'string', multiple: true },
    reuse: { type: 'boolean' },
  },
});

await writeFixtures();
if (flags.yunet) await copyFile(flags.yunet, join(FIXTURES, 'yunet.onnx'));

/** Our contender's settings. With neither a file nor the evaluation data, the preset gets its models from the hub. */
export const ours = (embedder = lacking('data') ? undefined : 'sface.onnx') => ({
  library: 'inferloom',
  detector: flags.yunet || !lacking('data') ? '/fixtures/yunet.onnx' : undefined,
  embedder: embedder && `/fixtures/${embedder}`,
  backend: flags.backend,
});

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const hardwareOf = (browser) =>
  `Chromium ${browser.version()}, ${availableParallelism()} cores of ${cpus()[0].model}`;

/**
 * Runs `work` in one Chromium, with a server that isolates its pages and one that does not.
 * `open` gives a page with a contender loaded, isolated unless `isPlain`.
 */
export async function inArena(args, work) {
  const [server, plain] = [await startServer({ isolated: true }), await startServer({ isolated: false })];
  const isGpu = flags.backend === 'webgpu';
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [...args, ...(isGpu ? ['--enable-unsafe-webgpu'] : [])],
  });
  console.log(hardwareOf(browser));
  async function open(options) {
    const page = await browser.newPage();
    await page.goto(`${(options.isPlain ? plain : server).origin}/bench/page.html`);
    if (
      isGpu &&
      (await page.evaluate(async () => (await navigator.gpu?.requestAdapter())?.info.isFallbackAdapter ?? true))
    ) {
      throw new Error('There is no hardware GPU here, and the time of a software one means nothing.');
    }
    const threads = await page.evaluate((given) => window.start(given), { ...options, threads: Number(flags.threads) });
    return { page, threads };
  }
  try {
    return await work(open, browser, server, plain);
  } finally {
    await browser.close();
    server.close();
    plain.close();
  }
}

/** Measures each entry in turn, round after round, which spreads the machine's moods over all of them. */
export async function race(open, contenders, { method, warmUp, perRound }) {
  const entries = [];
  for (const [name, options] of Object.entries(contenders)) {
    const { page, threads } = await open(options);
    const measure = (count) => page.evaluate(([key, runs]) => window[key](runs), [method, count]);
    await measure(warmUp);
    entries.push({ name, options, threads, measure, results: [] });
  }
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const entry of entries) entry.results.push(...(await entry.measure(perRound(entry.options))));
  }
  return entries;
}
