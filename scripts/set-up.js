// Installs and builds whatever is missing or stale. It runs before anything is installed, so it needs Node alone.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PNPM = 'pnpm@10.34.9';
const STAMP = '.cache/built';

export const root = fileURLToPath(new URL('..', import.meta.url));

const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined);

/** Output goes to stderr, which leaves stdout to the job that is being set up. */
function run(command, args, options) {
  const { status } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

export function install() {
  if (read('node_modules/.pnpm/lock.yaml') === read('pnpm-lock.yaml')) return;
  console.error('Installing dependencies…');
  const args = [
    'exec',
    '--yes',
    '--',
    PNPM,
    'install',
    '--frozen-lockfile',
    '--prod=false',
    '--ignore-scripts',
    '--reporter=append-only',
  ];
  run('npm', args, { shell: process.platform === 'win32' });
}

function hashSources() {
  const list = (folder, options) => readdirSync(join(root, folder), options).map((name) => join(folder, name));
  const sources = ['packages', 'packages/compat', 'apps']
    .flatMap((folder) => list(folder))
    .map((workspace) => join(workspace, 'src'))
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => list(folder, { recursive: true }));
  const files = [
    ...sources,
    ...list('scripts'),
    'tsdown.config.ts',
    'tsconfig.base.json',
    'tsconfig.json',
    'tsconfig.types.json',
    'package.json',
    'pnpm-lock.yaml',
  ];
  const hash = createHash('sha256');
  for (const file of files.sort()) {
    if (!file.endsWith('.test.ts') && statSync(join(root, file)).isFile()) hash.update(file).update(read(file));
  }
  return hash.digest('hex');
}

export function build() {
  const sources = hashSources();
  if (read(STAMP) === sources && existsSync(join(root, 'dist/NOTICES.md'))) return;
  console.error('Building…');
  run(process.execPath, ['scripts/run-typescript.js', 'scripts/build.ts']);
  mkdirSync(join(root, '.cache'), { recursive: true });
  writeFileSync(join(root, STAMP), sources);
}

export function setUp() {
  install();
  build();
}
