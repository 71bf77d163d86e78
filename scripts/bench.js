import { spawnSync } from 'node:child_process';
import { root, setUp } from './set-up.js';

setUp();
const { status } = spawnSync(
  process.execPath,
  ['scripts/run-typescript.js', 'bench/photo.ts', ...process.argv.slice(2)],
  { cwd: root, stdio: 'inherit' },
);
process.exitCode = status ?? 1;
