import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, test } from '@playwright/test';
import sharp from 'sharp';
import { pack, run } from '../../support/commands';
import { FIXTURES, lacking, ROOT } from '../../support/paths';
import { startFront } from './front';
import { files, installExample, script } from './install';

const PHOTO = join(FIXTURES, 'portrait.png');
const LOOPBACK = ['--host', '127.0.0.1'];
const NEXT = ['--hostname', '127.0.0.1'];

/** For each way to serve an example: the flags of the build that it needs, if any, and how it starts. */
const WAYS = {
  vite: {
    development: { start: script('dev', ...LOOPBACK) },
    production: { build: [], start: script('start', ...LOOPBACK) },
  },
  webpack: {
    development: { start: script('dev') },
    production: { build: [], start: files('dist') },
  },
  next: {
    'development, with Turbopack': { start: script('dev', ...NEXT) },
    'production, with Turbopack': { build: [], start: script('start', ...NEXT) },
    'production, with webpack': { build: ['--webpack'], start: script('start', ...NEXT) },
  },
  plain: { 'from any file server': { start: files('.') } },
};

const HARMLESS =
  /React DevTools|^\[(vite|HMR|Fast Refresh|webpack-dev-server)\] (?!.*(error|warning))|No available adapters/i;

test.skip(Boolean(lacking('slow')), lacking('slow'));
test.describe.configure({ timeout: 600_000 });

let [folder, tarball, expected] = [];

test.beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'inferloom-'));
  tarball = await pack(folder);
  const { channels } = await sharp(PHOTO).stats();
  expected = `Faces: 1. Brightness: ${Math.round((channels[0].mean + channels[1].mean + channels[2].mean) / 3)}.`;
});
test.afterAll(() => folder && rm(folder, { recursive: true, force: true }));

test('publint and attw find nothing in the tarball', async () => {
  const tool = (name) => join(ROOT, 'test/node_modules/.bin', name);
  expect((await run(folder, tool('publint'), 'run', tarball, '--strict')).stdout).toContain('All good');
  expect((await run(folder, tool('attw'), tarball)).stdout).toContain('No problems found');
});

test('the Node example runs from ESM and from CommonJS', async () => {
  const app = await installExample(folder, 'node');
  for (const main of ['main.mjs', 'main.cjs'])
    expect(await run(app, process.execPath, main, PHOTO)).toEqual({
      stdout: `${expected} Backend: wasm.\n`,
      stderr: '',
    });
});

/** What a tool says against the app. The folder's name is random, and Turbopack also remarks on the machine's disk. */
const complaintsIn = (printed) =>
  printed
    .replaceAll(basename(folder), '')
    .split('\n')
    .filter((line) => /warn|error(?!s-)|fail|⚠|externalized/i.test(line) && !line.includes('Slow filesystem detected'));

async function tryPage(browser, port, isolated) {
  const [front, page] = await Promise.all([startFront(port, { isolated }), browser.newPage()]);
  const lines = [];
  page.on('console', (message) => HARMLESS.test(message.text()) || lines.push(message.text()));
  page.on('pageerror', (error) => lines.push(error.message));
  try {
    await page.goto(`${front.origin}/app/`);
    await expect(page.locator('input:enabled, output:not(:empty)').first(), lines.join('\n')).toBeVisible({
      timeout: 120_000,
    });
    expect(await page.locator('output').textContent(), lines.join('\n')).toBe('');
    await page.getByLabel('Photo').setInputFiles(PHOTO);
    const cores = await page.evaluate(() => navigator.hardwareConcurrency);
    const threads = isolated && cores > 1 ? '[2-9]' : '1';
    await expect(page.locator('output')).toHaveText(new RegExp(`^${expected} Threads: ${threads}\\.$`), {
      timeout: 60_000,
    });
    expect(lines).toEqual([]);
    // Those of TensorFlow.js and ONNX Runtime.
    expect(new Set(front.requests.filter((path) => path.includes('.wasm'))).size).toBe(2);
  } finally {
    await page.close();
    front.close();
  }
}

for (const [name, ways] of Object.entries(WAYS)) {
  test.describe(`${name === 'next' ? 'P4: ' : ''}the ${name} example, under a sub-path and a strict CSP`, () => {
    let app = '';
    test.beforeAll(async () => {
      test.setTimeout(600_000);
      app = await installExample(folder, name);
    });

    for (const [way, { build, start }] of Object.entries(ways)) {
      test(`runs: ${way}`, async ({ browser }) => {
        const built = build && (await run(app, 'npm', 'run', 'build', '--', ...build));
        const server = await start(app);
        try {
          // Without isolation a page asks the bundler for nothing more, so one example shows that.
          for (const isolated of name === 'plain' ? [true, false] : [true])
            await tryPage(browser, server.port, isolated);
          if (name === 'next') {
            const url = `http://127.0.0.1:${server.port}/app/api/faces`;
            const answer = await fetch(url, { method: 'POST', body: await readFile(PHOTO) });
            expect(answer.status, server.output()).toBe(200);
            expect(await answer.json()).toEqual([expect.objectContaining({ width: expect.any(Number) })]);
          }
          const printed = [built?.stdout, built?.stderr, server.output()].join('\n');
          expect(complaintsIn(printed), printed).toEqual([]);
        } finally {
          await server.stop();
        }
      });
    }
  });
}
