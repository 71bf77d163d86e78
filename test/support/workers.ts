import type { Browser } from '@playwright/test';

/** Chromium's own list of workers. One whose script never came has no address, and never had a thread. */
export async function workersOf(browser: Browser) {
  const session = await browser.newBrowserCDPSession();
  const { targetInfos } = await session.send('Target.getTargets').finally(() => session.detach());
  return targetInfos.filter(({ type, url }) => type === 'worker' && url);
}
