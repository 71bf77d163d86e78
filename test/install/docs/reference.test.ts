import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/paths';

test('the reference pages describe the config and the steps as they are', () => {
  const args = ['scripts/run-typescript.js', 'scripts/reference/write.ts', '--check'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
});
