import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { summarise } from '../../scripts/summary.js';
import { needs, ROOT } from './paths';

const FILES = {
  'vitest.config.js': "export default { test: { include: ['*.unit.js'] } };",
  'sums.unit.js': `import { expect, test } from 'vitest';
    test('adds', () => expect(1 + 1).toBe(2));
    test('carries', () => expect(9 + 1).toBe(0));`,
  'broken.unit.js': "throw new Error('No such fixture');",
  'playwright.config.js': "export default { retries: 1, projects: [{ name: 'bare' }] };",
  'pages.spec.js': `import { expect, test } from '@playwright/test';
    test('wavers', () => expect(test.info().retry, 'the try').toBe(1));
    test('falls', () => { throw new Error('Out of cheese'); });
    test('rests', () => test.skip(true, 'needs a camera'));`,
};

test("a run's last lines name each failure, after the skips", (context) => {
  needs(context, 'slow');
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const cwd = mkdtempSync(join(ROOT, '.cache/summary-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  const runOf = (script, ...args) => {
    const options = { cwd, env: { PATH: process.env.PATH }, encoding: 'utf8' } as const;
    const { status, stdout } = spawnSync(process.execPath, [join(ROOT, 'node_modules', script), ...args], options);
    return { hasSucceeded: status === 0, report: JSON.parse(stdout) };
  };

  const { text } = summarise({
    vitest: runOf('vitest/vitest.mjs', 'run', '--reporter=json'),
    playwright: runOf('@playwright/test/cli.js', 'test', '--reporter=json', '--output=results'),
  });
  const headings = text.split('\n').filter((line) => /^\S/.test(line));
  expect(headings.slice(0, 3)).toEqual([
    'skipped: [bare] rests: needs a camera',
    '1 skipped, each with its reason above',
    'passed only on a later try: [bare] pages.spec.js: wavers',
  ]);
  expect(headings.at(-1)).toBe('2 passed, 3 failed');
  expect(text).toMatch(/^failed: .*sums\.unit\.js: carries\n.*expected 10 to be \+0/m);
  expect(text).toMatch(/^failed: .*broken\.unit\.js\n.*No such fixture/m);
  expect(text).toMatch(/^failed: \[bare\] pages\.spec\.js: falls\n.*Out of cheese/m);
});

test('a runner that fails with no report counts as a failure', () => {
  const { text, failed } = summarise({
    vitest: { hasSucceeded: false, report: {} },
    playwright: { hasSucceeded: true, report: {} },
  });
  expect(failed).toBe(1);
  expect(text).toMatch(/failed: Vitest, outside any test\n.*\n0 passed, 1 failed$/);
});
