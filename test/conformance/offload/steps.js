// Steps as a user would write them, for both sides.
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineStep, drop, serveSteps } from 'inferloom/worker';

const side = process.env.OFFLOAD_SIDE ?? 'local';
if (process.env.OFFLOAD_DEVICE)
  Object.defineProperty(globalThis, 'navigator', { value: JSON.parse(process.env.OFFLOAD_DEVICE) });

const onNumbers = (name, kind, run) =>
  defineStep({ name, inputs: { a: 'number', 'b?': 'number' }, outputs: { value: kind }, run });

serveSteps([
  onNumbers('mix', 'number', ({ a, b = 1 }) => ({ value: (a * 3 + b) % 11 })),
  onNumbers('count', 'number[]', ({ a }) => ({ value: Array.from({ length: a % 4 }, (_, i) => a + i) })),
  onNumbers('sieve', 'number', ({ a }) => (a % 3 === 0 ? drop('It is a multiple of 3.') : { value: a })),
  { ...onNumbers('remember', 'number', ({ a }) => ({ value: a })), stateful: true },
  /** Says where it ran. It takes `ms[side]`, or with `hang` on the server as long as it is let, and notes that in a file. */
  defineStep({
    name: 'where',
    inputs: { task: 'json' },
    outputs: { side: 'string' },
    async run({ task: { ms, hang, fail } }, { signal }) {
      if (fail) throw new Error(fail);
      if (ms?.[side]) await sleep(ms[side]);
      if (hang && side === 'server' && !existsSync(`${hang}.over`)) {
        appendFileSync(hang, 'started\n');
        await new Promise((resolve) => signal.addEventListener('abort', resolve));
        appendFileSync(hang, 'stopped\n');
      }
      return { side };
    },
  }),
]);
