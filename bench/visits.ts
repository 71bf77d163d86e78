import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { findChromium } from '../scripts/chromium.js';
import { startServer } from '../test/support/server';
import { flags } from './arena';

/** For the last page's process to end, and the next one's spare to start. */
const SETTLE_MS = 400;
/** For a page to store what it has compiled. */
const STORE_MS = 1000;

/** The most that any open page's process has had resident, in MB. Only Linux tells; elsewhere it is NaN. */
async function peakMegabytes(session) {
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  const peaks = processInfo
    .filter(({ type }) => type === 'renderer')
    .map(
      async ({ id }) => /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${id}/status`, 'utf8').catch(() => ''))?.[1] ?? [],
    );
  const kilobytes = (await Promise.all(peaks)).flat();
  return kilobytes.length > 0 ? Math.max(...kilobytes) * 1.024e-3 : Number.NaN;
}

/** Waits until the page has stored so many compiled models, which it does after its first result. */
export async function untilStored(page, count) {
  const stored = async () =>
    (await (await caches.open('inferloom-models')).keys()).filter(({ url }) => /compiled=\w+\.\w+$/.test(url)).length;
  for (let tries = 0; tries < 600 && (await page.evaluate(stored)) < count; tries++) await page.waitForTimeout(100);
}

/**
 * Runs `work` in a Chromium with a profile on disk, as a returning visitor has: its HTTP cache, code cache and Cache API
 * last from page to page. `visit` starts a contender in a new page, runs so many more frames, and closes it.
 * `inPage` does any other work in a new page, and adds the peak memory to its result.
 */
export async function withVisits(work) {
  const server = await startServer({ isolated: true, cacheable: true });
  const profile = await mkdtemp(join(tmpdir(), 'inferloom-bench-'));
  const context = await chromium.launchPersistentContext(profile, { executablePath: findChromium() });
  const session = await context.browser().newBrowserCDPSession();
  async function inPage(use) {
    const page = await context.newPage();
    await page.goto(`${server.origin}/bench/page.html`);
    await page.waitForTimeout(SETTLE_MS);
    const result = await use(page);
    const megabytes = await peakMegabytes(session);
    await page.close();
    return { ...result, megabytes };
  }
  const visit = (options, frames) =>
    inPage(async (page) => {
      const first = await page.evaluate((given) => window.measureStart(given), {
        ...options,
        threads: Number(flags.threads),
      });
      // The warm-up visits run no more frames, and would be closed sooner than any visitor's.
      if (frames === 0) await page.waitForTimeout(STORE_MS);
      return { first, later: await page.evaluate((count) => window.measure(count), frames) };
    });
  try {
    return await work(visit, inPage);
  } finally {
    await context.close();
    server.close();
    await rm(profile, { recursive: true, force: true });
  }
}
