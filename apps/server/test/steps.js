import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineStep, serveSteps } from 'inferloom/worker';

/** Writes what it does to a file. It waits for another file, if one is named, and may then crash, block or throw. */
const obey = defineStep({
  name: 'test.obey',
  inputs: { order: 'json' },
  outputs: { tag: 'json' },
  async run({ order: { tag = null, diary, until, crash, fail, raise, block } }, { signal }) {
    const note = (what) => diary && appendFileSync(diary, `${what} ${tag}\n`);
    note('start');
    signal.addEventListener('abort', () => note('abort'));
    while (until && !existsSync(until)) await sleep(5, undefined, { signal });
    if (crash) process.exit(1);
    if (raise) process.kill(process.pid, raise);
    if (block) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    if (fail) throw new Error('It was told to fail');
    return { tag };
  },
});

serveSteps([obey]);
