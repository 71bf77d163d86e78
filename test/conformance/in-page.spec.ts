import { expect } from '@playwright/test';
import { test } from '../support/in-page';
import { lacking } from '../support/paths';
import { CASES, isInQuickRun } from './cases/index.js';

for (const name of Object.keys(CASES)) {
  test(name, async ({ inPage, consoleLines }, { project }) => {
    test.skip(project.metadata.backend === 'webgpu' && name.startsWith('heavy'), 'is too slow for a software GPU');
    test.skip(!isInQuickRun(name, project.name) && Boolean(lacking('slow')), lacking('slow'));
    await inPage(
      async (runtime, name) => (await import('/test/conformance/cases/index.js')).CASES[name](runtime),
      name,
    );
    expect(consoleLines).toEqual([]);
  });
}
