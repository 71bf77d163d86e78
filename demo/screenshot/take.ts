// Writes docs/demo.webp: the real demo, with real models, on a camera that shows a drawing.
import { resolve } from 'node:path';
import { chromium } from '@playwright/test';
import sharp from 'sharp';
import { findChromium } from '../../scripts/chromium.js';
import { faceNamed, giveName, serveDemo } from '../test/drive';
import { DRAWING } from './drawing';

const CLIP = resolve('.cache/drawing.mjpeg');
const WARM_UP_MS = 10_000;

const [detector, embedder] = process.argv.slice(2).map((path) => resolve(path));
await sharp(Buffer.from(DRAWING)).resize(640).jpeg({ quality: 95 }).toFile(CLIP);
const demo = await serveDemo('--model', `detector=${detector}`, '--model', `embedder=${embedder}`);
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${CLIP}`],
});
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, permissions: ['camera'] });
  await page.goto(demo.address);
  const strangers = faceNamed(page, 'Unknown');
  await strangers.nth(1).waitFor({ timeout: 60_000 });
  await giveName(page, strangers.first(), 'Sketch');
  await faceNamed(page, 'Sketch').first().waitFor();
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await page.waitForTimeout(WARM_UP_MS);
  await sharp(await page.screenshot({ fullPage: true }))
    .webp({ quality: 90 })
    .toFile('docs/demo.webp');
} finally {
  await browser.close();
  demo.stop();
}
