import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { findChromium } from '../scripts/chromium.js';
import { startServer } from '../test/support/server';
import { flags } from './arena';

/** For the last page's process to end, and the next one's spare to start. */
const SETTLE_MS = 400;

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

/**
 * Runs `work` in a Chromium with a profile on disk, as a returning visitor has: its HTTP cache, code cache and Cache API
 * last from page to page. `visit` starts a contender in a new page, runs so many more frames, and closes it.
 */
export async function withVisits(work) {
  const server = await startServer({ isolated: true, cacheable: true });
  const profile = await mkdtemp(join(tmpdir(), 'inferloom-bench-'));
  const context = await chromium.launchPersistentContext(profile, { executablePath: findChromium() });
  const session = await context.browser().newBrowserCDPSession();
  async function visit(options, frames) {
    const page = await context.newPage();
    await page.goto(`${server.origin}/bench/page.html`);
    await page.waitForTimeout(SETTLE_MS);
    const first = await page.evaluate((given) => window.measureStart(given), {
      ...options,
      threads: Number(flags.threads),
    });
    const later = await page.evaluate((count) => window.measure(count), frames);
    const megabytes = await peakMegabytes(session);
    await page.close();
    return { first, later, megabytes };
  }
  try {
    return await work(visit);
  } finally {
    await context.close();
    server.close();
    await rm(profile, { recursive: true, force: true });
  }
}
