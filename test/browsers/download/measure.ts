import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { until } from '../../conformance/helpers.js';
import { ROOT } from '../../support/paths';

export const BUDGET_BYTES = 150_000;

const APPS = { countFaces: 'test/browsers/download/app', embedText: 'test/browsers/download/text-app' };
const BUILT = '.cache/download-app';

/** The two ways to ship a job's app. Each gives the path of its page. */
export const SHIPPED = {
  'unbundled from dist': async (job = 'countFaces') => `/${APPS[job]}/index.html`,
  async 'in a Vite production build'(job = 'countFaces') {
    const output = { outDir: join(ROOT, BUILT), emptyOutDir: true };
    await build({ root: join(ROOT, APPS[job]), base: './', configFile: false, logLevel: 'error', build: output });
    return `/${BUILT}/index.html`;
  },
};

/**
 * Runs the face pipeline on a photo, or another job of the app, and gives the gzipped size of each file that the page and its workers asked the
 * server for, but for models and the photo. A file that two threads ask for counts once, as the HTTP cache has it.
 */
export async function measureDownload(page, server, path: string, models: Record<string, string>, job = 'countFaces') {
  const before = server.requests.length;
  await page.goto(server.origin + path);
  const result = await page.evaluate(([name, given]) => window[name](given), [job, models]);
  // A helper thread may still be loading. It sets its listener once its modules have run.
  for (const helper of page.workers().filter((worker) => worker.url().includes('helper-thread')))
    await until(() => helper.evaluate(() => self.onmessage !== null));
  const paths = new Set<string>(server.requests.slice(before).filter((url) => !/^\/fixtures\/|\/models\//.test(url)));
  const files: Record<string, number> = {};
  for (const url of paths) files[url] = gzipSync(await (await fetch(server.origin + url)).arrayBuffer()).length;
  return { result, files, bytes: Object.values(files).reduce((sum, size) => sum + size, 0) };
}
