// What the scripts that run an engine for a benchmark have in common.
import { createHelper } from '../packages/compiler/src/wasm/run/helper';
import { seeded, uniform } from '../test/support/random';

/** Noise within `range`, or else tokens, of which each item has so many before its padding. */
export function tensorFor(name, { shape, range, lengths }) {
  const data = uniform(
    seeded(7),
    shape.reduce((a, b) => a * b),
    ...(range ?? [1000, 20_000]),
  );
  if (range) return { type: 'float32', shape, data };
  const tokenAt = (id, index) => {
    if (name.includes('type') || index % shape[1] >= lengths[Math.floor(index / shape[1])]) return 0n;
    return name.includes('mask') ? 1n : BigInt(Math.floor(id));
  };
  return { type: 'int64', shape, data: BigInt64Array.from([...data].map(tokenAt)) };
}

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
