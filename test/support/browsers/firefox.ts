import { FIREFOX } from '../paths';

const PREFERENCES = {
  // While BiDi records its traffic, Firefox hangs when ONNX Runtime starts four threads. Undriven, it starts eight.
  'dom.maxHardwareConcurrency': 2,
  // With no DNS and no proxy, it reaches only the tests' own servers.
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'dom.push.connection.enabled': false,
};

/** Starts the stock Firefox. From 1.65 on, Playwright opens each context with a BiDi command that ESR 153 lacks. */
export async function launchFirefox() {
  const { firefox } = await import('playwright-for-firefox');
  return firefox.launch({ channel: 'moz-firefox', executablePath: FIREFOX, firefoxUserPrefs: PREFERENCES });
}
