import { test as base } from '@playwright/test';
import { launchFirefox } from './firefox';
import { launchWebKit } from './webkit';

/** Playwright's test, with the system's Firefox and WebKit in place of Playwright's own builds. */
export const test = base.extend({
  browser: [
    async ({ playwright, browserName }, use) => {
      const launch = { chromium: () => playwright.chromium.launch(), firefox: launchFirefox, webkit: launchWebKit };
      const browser = await launch[browserName]();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker', timeout: 180_000 },
  ],

  async context({ browser }, use) {
    const context = await browser.newContext();
    await use(context);
    await context.close();
  },
});

/** What only Chromium or its driver has here. */
const IN_CHROMIUM = {
  webgpu: 'needs WebGPU, which this browser lacks on Linux',
  devtools: "needs Chromium's DevTools protocol",
  bodies: "needs a request's bytes, which this browser's driver does not give",
};

export function needsChromium(what: keyof typeof IN_CHROMIUM) {
  test.skip(!test.info().project.name.startsWith('chromium'), IN_CHROMIUM[what]);
}
