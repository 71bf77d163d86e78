// Engines in workers of one Chromium, which take turns to be timed.
import { join } from 'node:path';
import { bundle as bundleAny } from '../test/support/bundle';
import { ROOT } from '../test/support/paths';
import { flags, inArena, median } from './arena';
import { FOLDER } from './networks-models';

const [WARM_UP_MS, TURN_MS] = [400, 100];
/** The peers' threads spin for a while after a run. */
const REST_MS = 50;

export const bundle = (script, outDir) => bundleAny(join(ROOT, 'bench', script), outDir);

/** Runs in the page. The script serves its methods in a worker, or for the page itself exports them as `METHODS`. */
async function callScript({ url, isInPage, method, argument }) {
  if (isInPage) return (await new Function('url', 'return import(url)')(url)).METHODS[method](argument);
  window.worker ??= new Worker(url, { type: 'module' });
  return new Promise((resolve, reject) => {
    window.worker.onerror = (event) => reject(new Error(event.message ?? 'The worker did not start.'));
    window.worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.result));
    window.worker.postMessage({ method, argument });
  });
}

/** A page for one contender, and the way to call its script. */
export async function openWorker(browser, origin, url, isInPage) {
  const page = await browser.newPage();
  await page.goto(`${origin}/bench/page.html`);
  return {
    call: (method, argument) => page.evaluate(callScript, { url, isInPage, method, argument }),
    close: () => page.close(),
  };
}

/** Each contender's milliseconds a run. Whatever else the machine does can only slow a turn, so its best one counts. */
export async function takeTurns(contenders) {
  const best = contenders.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [index, { call }] of contenders.entries()) {
      best[index] = Math.min(best[index], median(await call('measure', TURN_MS)));
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
  }
  return best;
}

/** `enter` opens a contender, or finds it open. `finish` times them all, sets each one's `ms`, and closes them. */
function startRace(start) {
  const entries = new Map();
  async function enter(isIsolated, method, argument, { isInPage = false } = {}) {
    const key = JSON.stringify([isIsolated, argument]);
    if (!entries.has(key)) {
      const worker = await start(isIsolated, isInPage);
      entries.set(key, { worker, ms: Number.POSITIVE_INFINITY });
      entries.get(key).opened = await worker.call(method, argument);
      await worker.call('measure', WARM_UP_MS);
    }
    return entries.get(key);
  }
  async function finish() {
    const timed = [...entries.values()].filter(({ opened }) => opened);
    const times = await takeTurns(timed.map(({ worker }) => worker));
    for (const [index, entry] of timed.entries()) entry.ms = times[index];
    for (const { worker } of entries.values()) await worker.close();
  }
  return { enter, finish };
}

/** `work` gets a function that starts a race, whose contenders run this script of bench/. */
export async function withRaces(work, script = 'networks-worker') {
  await bundle(`${script}.ts`, FOLDER);
  return inArena([], (_, browser, isolated, plain) => {
    const start = (isIsolated, isInPage) =>
      openWorker(browser, (isIsolated ? isolated : plain).origin, `/${FOLDER}/${script}.js`, isInPage);
    return work(() => startRace(start));
  });
}
