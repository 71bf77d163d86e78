import type { Page } from '@playwright/test';

/** Each test expects empty storage. */
export async function clearStorage() {
  for (const name of (await globalThis.caches?.keys()) ?? []) await caches.delete(name);
  for (const { name } of await indexedDB.databases()) {
    await new Promise((resolve) => Object.assign(indexedDB.deleteDatabase(name), { onsuccess: resolve }));
  }
  localStorage.clear();
}

/** A tab that one test after another borrows, since a new context takes Chromium a second and Firefox two. */
export function sharedTab(browser) {
  let page: Page | undefined;
  return {
    async borrow(url: string, onConsole) {
      page ??= await (await browser.newContext()).newPage();
      page.on('console', onConsole);
      if (page.url() !== url) await page.goto(url);
      return page;
    },
    async giveBack(onConsole) {
      page.off('console', onConsole);
      // This ends the workers, and the connections that would block a database's deletion.
      await page.reload();
      await page.evaluate(clearStorage);
    },
  };
}
