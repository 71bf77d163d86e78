import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { openGallery } from 'inferloom/gallery';
import { needsChromium } from '../support/browsers';
import { FACE_MODELS } from '../support/fixtures';
import { test } from '../support/in-page';
import { FIXTURES, ROOT } from '../support/paths';

/** Loads the test page with `gallery`, and with `faceOf(n)`, which makes faces that are unlike each other. */
async function openTab(page) {
  await page.goto(`${process.env.PLAIN_ORIGIN}/test/conformance/page.html`);
  await page.evaluate(`import('/dist/web/gallery.js').then(async ({ openGallery }) => {
    window.gallery = await openGallery('people');
    window.faceOf = (n) => ({ space: 'sface', embedding: Float32Array.from({ length: 128 }, (_, i) => +(i === n)) });
  })`);
  return page;
}

const namesIn = (page) => page.evaluate(() => gallery.people().map(({ name }) => name));

test('two tabs write at once, hear of each other, and keep everyone over a reload', async ({
  context,
  consoleLines,
  page,
}) => {
  const tabs = [await openTab(page), await openTab(await context.newPage())];
  const requests = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  expect(requests).toContainEqual(expect.stringContaining('gallery.js'));
  // The bundler names the shared chunks, so they are bounded by size: a worker or an engine would not fit.
  expect(requests.filter((url) => !/\/dist\/web\/(?!page|index|.*worker)[\w-]+\.js$/.test(url))).toEqual([]);
  const sizes = requests.map((url) => gzipSync(readFileSync(join(ROOT, new URL(url).pathname))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(28_000);
  const enrolTen = async (first) => {
    gallery.onChange(() => (window.heard = gallery.people().length));
    for (let n = first; n < first + 10; n++) await gallery.enrol(`p${n}`, faceOf(n));
    await gallery.enrol('__proto__', faceOf(first + 100));
  };
  await Promise.all(tabs.map((tab, index) => tab.evaluate(enrolTen, index * 10)));
  for (const tab of tabs) await expect.poll(() => tab.evaluate(() => window.heard)).toBe(21);

  await tabs[1].evaluate(() => Promise.all([gallery.rename('p0', 'Ada'), gallery.remove('p1')]));
  const identify = () => page.evaluate(() => [0, 1, 15, 100, 110].map((n) => gallery.identify(faceOf(n))?.name));
  const expected = ['Ada', undefined, 'p15', '__proto__', '__proto__'];
  await expect.poll(identify).toEqual(expected);
  await openTab(page);
  expect([await identify(), (await namesIn(page)).length, consoleLines]).toEqual([expected, 20, []]);
});

test('a full quota fails one enrolment clearly, and keeps everyone before it', async ({ page, context }) => {
  needsChromium('devtools');
  const session = await context.newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', { origin: process.env.PLAIN_ORIGIN, quotaSize: 1_000_000 });
  await openTab(page);
  const { stored, error } = await page.evaluate(async () => {
    const stored = [];
    try {
      for (let n = 10; n < 100; n++) {
        const noise = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(60_000))));
        await gallery.enrol(`p${n}`, faceOf(n), { thumbnail: `data:image/png;base64,${noise}` });
        stored.push(`p${n}`);
      }
    } catch (error) {
      return { stored, error: error.toJSON() };
    }
    return { stored };
  });
  expect(error).toMatchObject({ code: 'storage-failed', reason: expect.stringContaining('full') });
  expect(stored).not.toEqual([]);
  expect([await namesIn(page), await namesIn(await openTab(page))]).toEqual([stored, stored]);
  // Far over its quota, so that not even a small record would fit.
  await session.send('Storage.overrideQuotaForOrigin', { origin: process.env.PLAIN_ORIGIN, quotaSize: 1 });
  await page.evaluate(() => gallery.remove('p10'));
  expect(await namesIn(await openTab(page))).toEqual(stored.slice(1));
});

test('a tab that crashes as it writes loses nobody', async ({ page, context }) => {
  needsChromium('devtools');
  await openTab(page);
  const promised = [];
  await page.exposeFunction('stored', (name) => promised.push(name));
  await page.evaluate(() => {
    (async () => {
      for (let n = 0; ; n++)
        await gallery.enrol(`p${n}`, faceOf(n % 128), { force: true }).then(() => void stored(`p${n}`));
    })();
  });
  await expect.poll(() => promised.length).toBeGreaterThan(3);
  const session = await context.newCDPSession(page);
  session.send('Page.crash').catch(() => {});
  await page.waitForEvent('crash');
  const next = await openTab(await context.newPage());
  await next.evaluate(() => gallery.enrol('Ada', faceOf(1), { force: true }));
  expect(await namesIn(next)).toEqual(expect.arrayContaining(['Ada', ...promised]));
});

test('P23, P25: a gallery taken from WASM in a page to Node keeps its scores and decisions', async ({
  inPage,
}, info) => {
  const { json, probes, matches } = await inPage(async ({ createFaces, url }) => {
    const gallery = await (await import('/dist/web/gallery.js')).openGallery('people');
    const pipeline = await createFaces(undefined, { backend: 'wasm' });
    const facesIn = async (photo) => (await pipeline.run({ image: url(photo) })).faces;
    await gallery.enrol('Ada', await facesIn('portrait.png'));
    const found = await facesIn('group.png');
    return {
      json: JSON.stringify(gallery.export()),
      probes: found.map(({ space, embedding }) => ({ space, embedding: [...embedding] })),
      matches: found.map((face) => gallery.identify(face)),
    };
  });
  expect(new Set(matches.map((match) => match?.name))).toEqual(new Set(['Ada', undefined]));
  const gallery = await openGallery(info.outputPath('people.json'));
  expect(await gallery.import(json)).toEqual({ added: 1, refused: [] });
  expect(probes.map((face) => gallery.identify(face))).toEqual(matches);

  const fixture = (name) => `${FIXTURES}/${name}`;
  const pipeline = await createPipeline(
    faces({ detector: fixture(FACE_MODELS.detector), embedder: fixture(FACE_MODELS.embedder) }),
  );
  const inNode = (await pipeline.run({ image: fixture('group.png') })).faces.map((face) => gallery.identify(face));
  await Promise.all([pipeline.dispose(), gallery.close()]);
  expect(inNode).toEqual(
    matches.map((match) => match && { ...match, similarity: expect.closeTo(match.similarity, 3) }),
  );
});
