import { expect } from '@playwright/test';
import { CASES } from '../../packages/faces/test/conformance';
import { test } from '../support/in-page';

const toJson = (value) => JSON.stringify(value, (_, each) => (each instanceof Float32Array ? [...each] : each));

/** A gallery in the page's IndexedDB, each of whose calls is made from here. */
async function openIn(page, name) {
  const index = await page.evaluate(`import('/dist/web/gallery.js').then(async ({ openGallery }) =>
    (window.galleries ??= []).push(await openGallery(${toJson(name)})) - 1)`);
  async function callInPage([index, method, json]) {
    try {
      const result = await galleries[index][method](...JSON.parse(json));
      if (method !== 'exportJson') return JSON.stringify({ result });
      const chunks = [];
      for await (const chunk of result) chunks.push(chunk);
      return JSON.stringify({ result: chunks });
    } catch ({ code, message }) {
      return JSON.stringify({ error: { code, message } });
    }
  }
  async function call(method, args) {
    const { result, error } = JSON.parse(await page.evaluate(callInPage, [index, method, toJson(args)]));
    if (error) throw error;
    return result;
  }
  return new Proxy({}, { get: (_, method) => (method === 'then' ? undefined : (...args) => call(method, args)) });
}

test('IndexedDB does what every store must', async ({ page }) => {
  await page.goto(`${process.env.PLAIN_ORIGIN}/test/conformance/page.html`);
  for (const [title, run] of Object.entries(CASES))
    await test.step(title, () => run({ expect, open: () => openIn(page, title) }));
});
