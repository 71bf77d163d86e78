// The page's memory over 10,000 tracked, named frames, under a source that is too fast, and over 50 rounds of create, run and dispose.
import { execFileSync } from 'node:child_process';
import { inArena, ours } from './arena';
import { printTable } from './table';

await inArena(['--enable-blink-features=ForceEagerMeasureMemory'], async (open, browser) => {
  const { page } = await open({ ...ours(), track: true });
  const session = await browser.newBrowserCDPSession();
  const rows = [];

  /** The first figure is JavaScript and WASM, after a collection. The second has bitmaps, code and all else too. */
  async function note(moment) {
    // Chromium gives a worker two seconds to end.
    await page.waitForTimeout(3000);
    const bytes = await page.evaluate(async () => (await performance.measureUserAgentSpecificMemory()).bytes);
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    const ids = processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => id);
    const kilobytes = String(execFileSync('ps', ['-o', 'rss=', '-p', ids.join()]))
      .trim()
      .split(/\s+/);
    rows.push([moment, (bytes / 1e6).toFixed(1), (Math.max(...kilobytes) * 1.024e-3).toFixed(0)]);
  }

  for (const [frames, total] of [
    [1000, 1000],
    [3000, 4000],
    [3000, 7000],
    [3000, 10_000],
  ]) {
    await page.evaluate(async (count) => void (await window.measureClip(count)), frames);
    await note(`${total} frames`);
  }
  for (const total of [500, 1000, 1500]) {
    await page.evaluate(() => window.measureOverload(500));
    await note(`then ${total} results from 720p`);
  }
  for (const [rounds, total] of [
    [5, 5],
    [15, 20],
    [15, 35],
    [15, 50],
  ]) {
    await page.evaluate((count) => window.recreate(count), rounds);
    await note(`then ${total} rounds`);
  }
  printTable(['After', 'Measured by the page, MB', 'Resident in the renderer, MB'], rows);
});
