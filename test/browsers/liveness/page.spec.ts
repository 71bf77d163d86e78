// The demo's liveness check, on a fake camera.
import { join } from 'node:path';
import { test } from '@playwright/test';
import { button, expect, photo } from '../../../demo/test/checks';
import { drop, faceNamed, serveDemo } from '../../../demo/test/drive';
import { SCENES, writeClip } from '../../../demo/test/scenes';
import { findChromium } from '../../../scripts/chromium.js';
import { FACE_MODELS } from '../../support/fixtures';
import { FACE_TASK, FIXTURES, lacking } from '../../support/paths';

const CLIP = join(FIXTURES, 'liveness-camera.y4m');
const args = ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${CLIP}`];
test.use({ launchOptions: { executablePath: findChromium(), args } });
test.skip(Boolean(lacking('slow', 'data')), lacking('slow', 'data'));

let demo: Awaited<ReturnType<typeof serveDemo>>;

test.beforeAll(async () => {
  const models = Object.entries({ ...FACE_MODELS, mesh: FACE_TASK });
  demo = await serveDemo(...models.map(([name, file]) => `--model=${name}=${file}`));
});
test.afterAll(() => demo?.stop());

test('the liveness check fetches its model on demand, and does not pass a still', async ({ page }) => {
  const meshes = [];
  page.context().on('request', (request) => request.url().endsWith('.task') && meshes.push(request));
  await writeClip(CLIP, SCENES.frontal);
  await page.context().grantPermissions(['camera']);
  await page.goto(demo.address);
  await expect(faceNamed(page, 'Unknown')).toBeVisible();
  expect(meshes).toEqual([]);

  const panel = page.locator('#challenge');
  await page.getByRole('checkbox', { name: 'Liveness check' }).check();
  await expect(panel).toContainText('Not passed');
  expect(meshes).not.toEqual([]);
  // In one task, since the next frame may change the prompt.
  const restart = (again) => {
    again.click();
    return again.parentElement.textContent;
  };
  expect(await button(page, 'Check again').evaluate(restart)).toContain('Look straight at the camera');
  await drop(page, await photo('alone'));
  await expect(panel).toContainText('A still picture cannot pass.');
  await page.getByRole('checkbox', { name: 'Liveness check' }).uncheck();
  await expect(panel).toBeHidden();
});
