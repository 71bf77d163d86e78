// The recipe that teaches the webcam, and the demo's page for the same, built together. A canvas is their camera.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { build, preview } from 'vite';
import { groupPhoto, LANDSCAPE, lacking, ROOT } from '../../support/paths';
import { openRecipe } from './recipe';

test.skip(Boolean(lacking('slow')), lacking('slow'));

const PHOTOS = [groupPhoto(3), LANDSCAPE, groupPhoto(6)];
const PATIENT = { timeout: 60_000 };

let folder: string;
let site: Awaited<ReturnType<typeof preview>>;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'inferloom-test-'));
  const given = Object.fromEntries(PHOTOS.map((path, index) => [`public/${index}.jpg`, path]));
  const recipe = openRecipe('teach', folder, { given: { ...given, 'teach.html': join(ROOT, 'demo/teach.html') } });
  const [pull] = recipe.codeIn('sh')[0].split('\n');
  await recipe.shell(pull).catch((error) => {
    test.skip(error.message.includes('download-failed'), 'needs the hub');
    throw error;
  });
  writeFileSync(join(folder, 'public/settings.json'), '{ "mirror": "/models" }');
  const vite = { root: folder, configFile: false, logLevel: 'error' } as const;
  const input = ['index.html', 'teach.html'].map((name) => join(folder, name));
  await build({
    ...vite,
    resolve: { alias: { '/src': join(ROOT, 'demo/src') } },
    build: { rolldownOptions: { input } },
  });
  site = await preview({ ...vite, preview: { host: '127.0.0.1', port: 0 } });
});

test.afterAll(async () => {
  await site?.close();
  if (folder) rmSync(folder, { recursive: true });
});

function fakeCamera() {
  const canvas = Object.assign(document.createElement('canvas'), { width: 320, height: 240 });
  const photo = new Image();
  let drawn = 0;
  const draw = () => {
    drawn++;
    canvas.getContext('2d').drawImage(photo, -((7 * drawn) % 31), -((11 * drawn) % 29), 350, 270);
  };
  window.hold = async (index) => {
    photo.src = `/${index}.jpg`;
    await photo.decode();
    draw();
  };
  navigator.mediaDevices.getUserMedia = async () => {
    await window.hold(0);
    setInterval(draw, 40);
    return canvas.captureStream();
  };
}

async function open(page, path) {
  await page.addInitScript(fakeCamera);
  await page.goto(site.resolvedUrls.local[0] + path);
  return { status: page.getByRole('status'), hold: (index) => page.evaluate((at) => window.hold(at), index) };
}

test('the recipe learns what the camera sees, without ONNX Runtime', async ({ page, context }) => {
  const fetched: string[] = [];
  context.on('request', (request) => fetched.push(request.url()));
  const { status, hold } = await open(page, '');
  await expect(status).toHaveText(/^Show me/, PATIENT);
  // Watched in the page, since a recording may be over between two looks from here.
  await status.evaluate(async (output) => {
    document.querySelector('button').click();
    for (const wanted of ['Recording', 'Show me'])
      while (!output.textContent.startsWith(wanted))
        await new Promise((resolve) => new MutationObserver(resolve).observe(output, { childList: true }));
  });
  await hold(1);
  await page.getByRole('button', { name: 'paper' }).click();
  await expect(status).toHaveText('I see: paper', PATIENT);
  await hold(0);
  await expect(status).toHaveText('I see: rock', PATIENT);
  expect(fetched.filter((url) => /compiled-texts|\.wasm$/.test(url))).toEqual([
    expect.stringContaining('compiled-texts'),
  ]);
});

test("the demo's page learns three classes, and hands over the file", async ({ page }) => {
  const { status, hold } = await open(page, 'teach.html');
  await expect(status).toHaveText('Record a class.', PATIENT);
  const names = ['<b>friends</b>', 'alps', 'party'];
  for (const [index, name] of names.entries()) {
    await hold(index);
    await page.getByLabel('Name').nth(index).fill(name);
    await page.getByRole('button', { name: 'Record' }).nth(index).click();
    await expect(status).toHaveText(
      index === 0 ? 'Record another class.' : new RegExp(`^Learnt ${index + 1} classes`),
      PATIENT,
    );
  }
  for (const [index, name] of names.entries()) {
    await hold(index);
    await expect(page.locator('#answer')).toHaveText(name, PATIENT);
  }
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain(JSON.stringify({ labels: names }));
});
