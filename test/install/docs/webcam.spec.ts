import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { build, preview } from 'vite';
import { SCENES, writeClip } from '../../../demo/test/scenes';
import { findChromium } from '../../../scripts/chromium.js';
import { FIXTURES, lacking } from '../../support/paths';
import { openRecipe, startHub } from './recipe';

/** Chromium reads it each time that the camera starts. */
const CLIP = join(FIXTURES, 'recipe-camera.y4m');

const args = ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${CLIP}`];
test.use({ launchOptions: { executablePath: findChromium(), args }, permissions: ['camera'] });
test.skip(Boolean(lacking('data')), lacking('data'));

let folder: string;
let recipe: ReturnType<typeof openRecipe>;
let site: Awaited<ReturnType<typeof preview>>;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'inferloom-test-'));
  const hub = await startHub();
  recipe = openRecipe('webcam', folder, { hub });
  const [pull] = recipe.codeIn('sh')[0].split('\n');
  await recipe.shell(pull).finally(hub.close);
  const vite = { root: folder, configFile: false, logLevel: 'error' } as const;
  await build(vite);
  site = await preview({ ...vite, preview: { host: '127.0.0.1', port: 0 } });
});

test.afterAll(async () => {
  await site?.close();
  if (folder) rmSync(folder, { recursive: true });
});

test('name people on a webcam', async ({ page }) => {
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  const status = page.getByRole('status');

  await writeClip(CLIP, SCENES.alone);
  await page.goto(site.resolvedUrls.local[0]);
  await expect(status).toHaveText('In view: unknown');
  await page.getByLabel('Name').fill('Ada');
  await page.getByRole('button').click();
  await expect(status).toHaveText('In view: Ada');

  await page.goto('about:blank');
  await writeClip(CLIP, SCENES.together);
  await page.goto(site.resolvedUrls.local[0]);
  await expect(status).toHaveText(recipe.codeIn('')[0].trim());
  expect(faults).toEqual([]);
});
