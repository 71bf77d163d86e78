import { expect } from '@playwright/test';
import { test } from '../support/in-page';
import { lacking } from '../support/paths';
import { CASES, isInQuickRun, whyRepeated } from './cases/index.js';

const CANNOT_RUN = {
  firefox: { 'too deep': 'needs a value too deep to clone, and Firefox clones any depth' },
  webkit: { 'blocks its thread': "needs shared memory as an input, which WebKit's structuredClone copies" },
};

function whyNot(name: string, browserName: string) {
  if (browserName === 'chromium') return undefined;
  return Object.entries<string>(CANNOT_RUN[browserName]).find(([part]) => name.includes(part))?.[1];
}

for (const name of Object.keys(CASES)) {
  test(name, async ({ inPage, consoleLines, browserName }, { project }) => {
    test.skip(project.metadata.backend === 'webgpu' && name.startsWith('heavy'), 'is too slow for a software GPU');
    test.skip(!isInQuickRun(name, project.name) && Boolean(lacking('slow')), lacking('slow'));
    const why = whyNot(name, browserName) ?? whyRepeated(name, project.name);
    test.skip(Boolean(why), why);
    await inPage(
      async (runtime, name) => (await import('/test/conformance/cases/index.js')).CASES[name](runtime),
      name,
    );
    expect(consoleLines).toEqual([]);
  });
}
