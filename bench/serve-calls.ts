// What the scripts that run an engine for a benchmark have in common.
import { createHelper } from '../packages/compiler/src/wasm/run/helper';

/** Runs for about so long, and gives the time of each run. */
export async function timeRuns(run, ms) {
  const times = [];
  for (const end = performance.now() + ms; performance.now() < end; ) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return times;
}

/** Answers the page's calls. The compiler's helpers run the same script, under the name "helper". */
export function serveCalls(methods) {
  const help = createHelper();
  self.onmessage = async ({ data }) => {
    if (self.name === 'helper') return help(data);
    try {
      self.postMessage({ result: await methods[data.method](data.argument) });
    } catch (thrown) {
      self.postMessage({ error: String(thrown?.stack ?? thrown) });
    }
  };
}
