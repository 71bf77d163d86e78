import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { needs, ROOT } from '../../support/paths';

test('the report of the public API is up to date: see "npm run api"', (context) => {
  needs(context, 'slow');
  const extractor = 'test/node_modules/@microsoft/api-extractor/bin/api-extractor';
  const args = [extractor, 'run', '--print-api-report-diff', '-c', 'test/install/api/api-extractor.json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}, 180_000);
