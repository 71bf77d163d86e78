// The demo's pages for objects and for background blur, on a fake camera.
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { serveDemo } from '../../demo/test/drive';
import { writeClip } from '../../demo/test/scenes';
import { findChromium } from '../../scripts/chromium.js';
import { FACE_MODELS } from '../support/fixtures';
import { FIXTURES, lacking, ROOT, SELFIE } from '../support/paths';

const CLIP = join(FIXTURES, 'live-camera.y4m');
const SSD = join(ROOT, 'test/oracles/detectors/recorded/ssd-fast.tflite');
/** A head that fills the middle of the frame, before a plain wall. */
const SCENE = [{ who: 'ada', x: 320, y: 280, side: 400 }];

const args = ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${CLIP}`];
test.use({ launchOptions: { executablePath: findChromium(), args }, permissions: ['camera'] });
test.skip(Boolean(lacking('slow')), lacking('slow'));

let demo: Awaited<ReturnType<typeof serveDemo>>;

test.beforeAll(async () => {
  await writeClip(CLIP, SCENE);
  // With no models of its own, the first page would ask the hub for them.
  const faces = Object.entries(FACE_MODELS).map(([name, file]) => `--model=${name}=${file}`);
  const models = [...faces, `--model=objects=${SSD}`, `--model=segmenter=${SELFIE}`];
  demo = await serveDemo('--server', process.env.PLAIN_ORIGIN, ...models);
});
test.afterAll(() => demo?.stop());

async function follow(page, link, file) {
  await page.goto(demo.address);
  await page.getByRole('link', { name: link }).click();
  await page.waitForURL(demo.address + file);
}

const pixelAt = (page, ...place) =>
  page
    .locator('canvas')
    .evaluate((canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data], place);

/** The opacities that occur in the middle of the canvas. */
const alphasIn = (page) =>
  page.locator('canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(220, 140, 200, 200);
    return [...new Set(data.filter((_, at) => at % 4 === 3))];
  });

test('objects get boxes and ids', async ({ page }) => {
  await follow(page, 'Objects', 'objects.html');
  await expect(page.getByRole('status')).toHaveText(/^In view: (cat|dog|teddy bear) #1\b/, { timeout: 60_000 });
  await expect(page.getByLabel('Your camera')).toBeVisible();
  // A later frame than the one that the status told of may have no box.
  await expect.poll(() => alphasIn(page)).toEqual(expect.arrayContaining([0, 255]));

  await page.locator('video').evaluate((video) => video.srcObject.getTracks()[0].dispatchEvent(new Event('ended')));
  await expect(page.getByRole('alert')).toContainText('The camera stopped');
  expect(await alphasIn(page), 'no box is left behind').toEqual([0]);
  await page.getByRole('button', { name: 'Start camera' }).click();
  await expect(page.getByLabel('Your camera')).toBeVisible();
  await expect(page.locator('#problem')).toBeHidden();
});

test('the background is replaced, and the face is not', async ({ page }) => {
  await follow(page, 'Background blur', 'blur.html');
  await expect(page.getByRole('status')).toHaveText('The background is hidden.', { timeout: 60_000 });
  await page.getByRole('combobox').selectOption('Green screen');
  await expect.poll(() => pixelAt(page, 10, 10)).toEqual([0, 0xb1, 0x40, 255]);
  const [red, green] = await pixelAt(page, 320, 280);
  expect(red).toBeGreaterThan(green);
});
