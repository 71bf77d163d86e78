import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { createPipeline } from 'inferloom';
import { embedText } from 'inferloom/text';
import { embedImage } from 'inferloom/vision';
import sharp from 'sharp';
import { drop, serveDemo } from '../../demo/test/drive';
import { writeCheckpoint } from '../oracles/text/tiny';
import { cosine } from '../oracles/vision/tools';
import { lacking } from '../support/paths';

const PROCESSOR = { image_processor_type: 'SiglipImageProcessor', size: { width: 28, height: 28 } };
const COLOURS = ['red', 'green', 'blue', 'white'];

async function embeddingsInNode(config, inputs) {
  const pipeline = await createPipeline(config);
  const results = await Promise.all(inputs.map((each) => pipeline.run(each))).finally(() => pipeline.dispose());
  return results.map(({ embedding }) => embedding);
}

test('the demo finds photos by words and by example', async ({ page, context }, info) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  const embedder = info.outputPath('siglip');
  // A SigLIP of random weights stands in for the hub's.
  writeCheckpoint("SigLIP's text tower", embedder, { 'preprocessor_config.json': JSON.stringify(PROCESSOR) });
  await context.route('https://huggingface.co/**', (route) => {
    const path = join(embedder, route.request().url().split('/').at(-1));
    const headers = { 'access-control-allow-origin': '*' };
    return route.fulfill(existsSync(path) ? { headers, path } : { headers, status: 404 });
  });

  const paint = (background) =>
    sharp({ create: { width: 40, height: 30, channels: 3, background } })
      .png()
      .toBuffer();
  const pictures = await Promise.all(COLOURS.map(paint));
  const photos = await embeddingsInNode(
    embedImage({ embedder }),
    pictures.map((image) => ({ image })),
  );
  const [words] = await embeddingsInNode(embedText({ embedder }), [{ text: 'red sky' }]);
  const nearestTo = (query) =>
    COLOURS.map((colour, index) => ({ name: `<${colour}>.png`, score: cosine(query, photos[index]) }))
      .sort((a, b) => b.score - a.score)
      .map(({ name, score }) => `${name} · ${score.toFixed(2)}`);

  const demo = await serveDemo('--server', process.env.PLAIN_ORIGIN);
  try {
    await page.goto(demo.address);
    await page.getByRole('link', { name: 'Search your photos' }).click();
    await page.waitForURL('**/search.html');
    const files = pictures.map((buffer, index) => ({ name: `<${COLOURS[index]}>.png`, mimeType: 'image/png', buffer }));
    await page.route('**/settings.json', (route) => route.abort(), { times: 1 });
    await page
      .getByLabel('Photos')
      .setInputFiles([...files, { name: 'bad.png', mimeType: 'image/png', buffer: Buffer.from('no') }]);
    await expect(page.getByRole('alert')).toContainText(/The photos could not be read.*Check your connection/s);
    await page.getByRole('button', { name: 'Try again' }).click();
    await expect(page.getByRole('status')).toContainText(/^4 photos.*Skipped bad\.png/, { timeout: 60_000 });

    const cards = page.locator('#photos button');
    await page.getByLabel('Words').fill('red sky');
    await page.getByRole('button', { name: 'Search' }).click();
    await expect(cards).toHaveText(nearestTo(words), { timeout: 60_000 });
    await page.setViewportSize({ width: 320, height: 260 });
    await cards.filter({ hasText: 'blue' }).press('Enter');
    await expect(cards).toHaveText(nearestTo(photos[2]));
    await expect(cards.first()).toBeFocused();
    await expect(page.getByRole('status')).toBeInViewport();

    await drop(page, { name: 'black.png', type: 'image/png', bytes: await paint('black') });
    await expect(page.getByRole('status')).toContainText(/^5 photos/);
  } finally {
    demo.stop();
  }
});
