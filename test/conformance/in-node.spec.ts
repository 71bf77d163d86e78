import { test } from '@playwright/test';
import { lacking } from '../support/paths';
import { LAVAPIPE, SOFTWARE_VULKAN } from '../support/vulkan';
import { CASES, isInQuickRun, whyRepeated } from './cases/index.js';
import { withRuntime } from './runtime.js';

const worker = new URL('./node-worker.js', import.meta.url);

function needsSoftwareGpu(name) {
  const driver = LAVAPIPE ?? SOFTWARE_VULKAN;
  test.skip(!driver, 'needs a Vulkan driver: see docs/testing.md');
  const isQuickEnough = !name.startsWith('heavy') || (LAVAPIPE && name.includes('a group gives the same faces'));
  test.skip(!isQuickEnough, 'is too slow for a software GPU');
  process.env.VK_DRIVER_FILES = driver;
}

for (const [name, check] of Object.entries(CASES)) {
  test(name, () => {
    const { project } = test.info();
    test.skip(!isInQuickRun(name, project.name) && Boolean(lacking('slow')), lacking('slow'));
    const why = whyRepeated(name, project.name);
    test.skip(Boolean(why), why);
    if (project.metadata.backend === 'webgpu') needsSoftwareGpu(name);
    return withRuntime({ origin: process.env.PLAIN_ORIGIN, backend: project.metadata.backend, worker }, check);
  });
}
