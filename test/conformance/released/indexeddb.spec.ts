import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { describeGallery, FILES } from './questions.js';

const read = (name) => readFileSync(join(FILES, name), 'utf8');

/** Makes the database with IndexedDB's own calls, as record.ts found it. */
function restore(text) {
  const untag = (_, value) => (value?.Float32Array ? Float32Array.from(value.Float32Array) : value);
  const { name, version, stores } = JSON.parse(text, untag);
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const [each, { keyPath, keys, values }] of Object.entries(stores)) {
      const store = request.result.createObjectStore(each, { keyPath });
      for (const [index, value] of values.entries()) store.put(value, keyPath ? undefined : keys[index]);
    }
  };
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result.close());
    request.onerror = () => reject(request.error);
  });
}

test('a gallery that commit ba482be stored in IndexedDB opens whole', async ({ page }) => {
  const { faces, gallery: expected } = JSON.parse(read('answers.json'));
  await page.goto(`${process.env.PLAIN_ORIGIN}/test/conformance/page.html`);
  await page.evaluate(restore, read('indexeddb.json'));
  const found = await page.evaluate(`import('/dist/web/gallery.js').then(async ({ openGallery }) => {
    const gallery = await openGallery('people');
    return JSON.stringify([(${describeGallery})(gallery, ${JSON.stringify(faces)}), gallery.export()]);
  })`);
  const roughly = (_, value) => (typeof value === 'number' ? expect.closeTo(value, 6) : value);
  expect(JSON.parse(found)).toEqual([JSON.parse(JSON.stringify(expected), roughly), JSON.parse(read('gallery.json'))]);
});
