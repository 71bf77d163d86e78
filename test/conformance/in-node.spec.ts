import { test } from '@playwright/test';
import { CASES } from './cases/index.js';
import { withRuntime } from './runtime.js';

const worker = new URL('./node-worker.js', import.meta.url);

for (const [name, check] of Object.entries(CASES)) {
  test(name, () =>
    withRuntime({ origin: process.env.PLAIN_ORIGIN, backend: test.info().project.metadata.backend, worker }, check),
  );
}
