import { expect } from '@playwright/test';
import { test } from '../support/in-page';
import { lacking } from '../support/paths';
import { CASES, isInQuickRun } from './cases/index.js';
import { trackingCases } from './cases/tracking.js';

for (const name of Object.keys(CASES)) {
  test(name, async ({ inPage, consoleLines, browserName }, { project }) => {
    test.skip(project.metadata.backend === 'webgpu' && name.startsWith('heavy'), 'is too slow for a software GPU');
    test.skip(!isInQuickRun(name, project.name) && Boolean(lacking('slow')), lacking('slow'));
    const isRepeat = browserName !== 'chromium' && name in trackingCases && !name.includes('P26');
    test.skip(isRepeat, 'is slow, and asks nothing of the browser that P26 does not');
    test.skip(
      browserName === 'webkit' && name.includes('blocks its thread'),
      "needs shared memory as an input, which WebKit's structuredClone copies",
    );
    await inPage(
      async (runtime, name) => (await import('/test/conformance/cases/index.js')).CASES[name](runtime),
      name,
    );
    expect(consoleLines).toEqual([]);
  });
}
