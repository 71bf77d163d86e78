import { test } from '@playwright/test';
import { lacking } from '../support/paths';
import { CASES, isInQuickRun, whyRepeated } from './cases/index.js';
import { withRuntime } from './runtime.js';

const worker = new URL('./node-worker.js', import.meta.url);

for (const [name, check] of Object.entries(CASES)) {
  test(name, () => {
    const { project } = test.info();
    test.skip(!isInQuickRun(name, project.name) && Boolean(lacking('slow')), lacking('slow'));
    const why = whyRepeated(name, project.name);
    test.skip(Boolean(why), why);
    return withRuntime({ origin: process.env.PLAIN_ORIGIN, backend: project.metadata.backend, worker }, check);
  });
}
