import { test as base } from './browsers';
import { sharedTab } from './browsers/tabs';

/** Chromium's own remarks on failed requests and on workers that a test crashes. */
const FROM_THE_BROWSER = /^Failed to load resource|No available adapters/;

/** A test that asks for `page` or `context` has its own. Any other borrows a tab, at its first call of `inPage`. */
export const test = base.extend({
  isolated: [true, { option: true }],
  /** In place of the project's. */
  backend: [undefined, { option: true }],

  sharedTab: [({ browser }, use) => use(sharedTab(browser)), { scope: 'worker' }],

  /** What the fixtures below tell each other, since they are set up in any order. */
  async tab({ isolated }, use) {
    const lines = [];
    await use({
      url: `${isolated ? process.env.ISOLATED_ORIGIN : process.env.PLAIN_ORIGIN}/test/conformance/page.html`,
      lines,
      onConsole: (message) => FROM_THE_BROWSER.test(message.text()) || lines.push(message.text()),
    });
  },

  async context({ context, tab }, use) {
    tab.context = context;
    await use(context);
  },

  async page({ page, tab }, use) {
    tab.page = page;
    page.on('console', tab.onConsole);
    if (tab.isWanted) await page.goto(tab.url);
    await use(page);
  },

  /** What the page and its workers print. The library should print nothing. */
  consoleLines: ({ tab }, use) => use(tab.lines),

  /** Runs a function in the test page, with the conformance runtime and one argument. */
  async inPage({ tab, sharedTab, browser, browserName, backend }, use, { project, errors }) {
    tab.isWanted = true;
    await tab.page?.goto(tab.url);
    let [opening, release] = [];
    async function open() {
      // WebKit's contexts all use one tab already.
      if (!tab.context && browserName !== 'webkit') {
        release = () => errors.length > 0 || sharedTab.giveBack(tab.onConsole);
        return sharedTab.borrow(tab.url, tab.onConsole);
      }
      const context = tab.context ?? (await browser.newContext());
      if (!tab.context) release = () => context.close();
      const page = await context.newPage();
      page.on('console', tab.onConsole);
      await page.goto(tab.url);
      return page;
    }

    await use(async (work, argument) => {
      opening ??= tab.page ?? open();
      return (await opening).evaluate(`import('/test/conformance/runtime.js').then(({ withRuntime }) => withRuntime({
        origin: location.origin,
        backend: ${JSON.stringify(backend ?? project.metadata.backend)},
        worker: () => new Worker('/test/conformance/page-worker.js', { type: 'module' }),
      }, (runtime) => (${work})(runtime, ${JSON.stringify(argument)})))`);
    });
    await release?.();
  },
});
