import { defineStep, serveSteps } from 'inferloom/worker';

serveSteps([
  defineStep({
    name: 'block',
    inputs: { flags: 'json' },
    outputs: { woken: 'string' },
    run: ({ flags }) => ({ woken: Atomics.wait((flags as Int32Array[])[0] as Int32Array, 0, 0, 30_000) }),
  }),
]);
