// Writes docs/demo.webp: the real demo, with real models, on a drawing.
import { resolve } from 'node:path';
import { chromium } from '@playwright/test';
import sharp from 'sharp';
import { findChromium } from '../../scripts/chromium.js';
import { drop, faceNamed, giveName, serveDemo } from '../test/drive';
import { DRAWING } from './drawing';

const [detector, embedder] = process.argv.slice(2).map((path) => resolve(path));
const demo = await serveDemo('--model', `detector=${detector}`, '--model', `embedder=${embedder}`);
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, deviceScaleFactor: 1.5 });
  await page.goto(demo.address);
  await page.getByText(/Running on/).waitFor({ timeout: 60_000 });
  const bytes = await sharp(Buffer.from(DRAWING)).png().toBuffer();
  const drawing = { name: 'drawing.png', type: 'image/png', bytes };
  await drop(page, drawing);
  const strangers = faceNamed(page, 'Unknown');
  await strangers.nth(2).waitFor();
  const lefts = await strangers.evaluateAll((all) => all.map((face) => face.getBoundingClientRect().x));
  await giveName(page, strangers.nth(lefts.indexOf(lefts.toSorted((a, b) => a - b)[1])), 'Sketch');
  // The first run's times include the warm-up.
  await drop(page, drawing);
  await faceNamed(page, 'Sketch').first().waitFor();
  await page.waitForTimeout(1500);
  await sharp(await page.screenshot({ fullPage: true }))
    .webp({ quality: 85 })
    .toFile('docs/demo.webp');
} finally {
  await browser.close();
  demo.stop();
}
