import { test as base } from './browsers';

/** Chromium's own remarks on failed requests and on workers that a test crashes. */
const FROM_THE_BROWSER = /^Failed to load resource|No available adapters/;

export const test = base.extend({
  isolated: [true, { option: true }],
  /** In place of the project's. */
  backend: [undefined, { option: true }],

  /** What the page and its workers print. The library should print nothing. */
  async consoleLines({ page }, use) {
    const lines = [];
    page.on('console', (message) => FROM_THE_BROWSER.test(message.text()) || lines.push(message.text()));
    await use(lines);
  },

  /** Runs a function in the test page, with the conformance runtime and one argument. */
  async inPage({ page, isolated, backend }, use, { project }) {
    await page.goto(`${isolated ? process.env.ISOLATED_ORIGIN : process.env.PLAIN_ORIGIN}/test/conformance/page.html`);
    await use((work, argument) =>
      page.evaluate(`import('/test/conformance/runtime.js').then(({ withRuntime }) => withRuntime({
        origin: location.origin,
        backend: ${JSON.stringify(backend ?? project.metadata.backend)},
        worker: () => new Worker('/test/conformance/page-worker.js', { type: 'module' }),
      }, (runtime) => (${work})(runtime, ${JSON.stringify(argument)})))`),
    );
  },
});
