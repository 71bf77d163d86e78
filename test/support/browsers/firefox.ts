import { FIREFOX } from '../paths';

const PREFERENCES = {
  // With no DNS and no proxy, it reaches only the tests' own servers.
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'dom.push.connection.enabled': false,
};

const STOP_WATCHING_WORKERS = `ChromeUtils.importESModule(
  'chrome://remote/content/shared/js-process-actors/WebDriverWorkerListenerActor.sys.mjs',
).unregisterWebDriverWorkerListenerActor()`;

/** While BiDi watches workers, one that starts another hangs now and then. Playwright has no public way to say this. */
async function stopWatchingWorkers(browser) {
  const session = browser._connection.toImpl(browser)._browserSession;
  const { contexts } = await session.send('browsingContext.getTree', { 'moz:scope': 'chrome' });
  const { exceptionDetails } = await session.send('script.evaluate', {
    expression: STOP_WATCHING_WORKERS,
    target: { context: contexts[0].context },
    awaitPromise: false,
  });
  if (exceptionDetails) throw new Error(exceptionDetails.text);
}

/** Starts the stock Firefox. From 1.65 on, Playwright opens each context with a BiDi command that ESR 153 lacks. */
export async function launchFirefox() {
  const { firefox } = await import('playwright-for-firefox');
  const browser = await firefox.launch({
    channel: 'moz-firefox',
    executablePath: FIREFOX,
    firefoxUserPrefs: PREFERENCES,
    args: ['--remote-allow-system-access'],
  });
  await stopWatchingWorkers(browser);
  return browser;
}
