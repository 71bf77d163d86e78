import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'tsdown';
import manifest from '../../../package.json' with { type: 'json' };
import { ROOT } from '../../../test/support/paths';
import type { Files } from './data';
import { findLibraries } from './libraries';

export const NODE = 'bin/node';
export const DAWN = 'node_modules/webgpu/dist/linux-x64/dawn.node';

/** These keep their paths. */
const COPIED = [
  'LICENSE',
  ...['web', 'assets', 'NOTICES.md'].map((name) => `dist/${name}`),
  ...['package.json', 'index.js', 'LICENSE.md'].map((name) => `node_modules/webgpu/${name}`),
  DAWN,
];

/** Fills a folder with all that the archive holds. */
export async function stage(folder: string, data: Files): Promise<void> {
  const copy = (from: string, to: string): void =>
    cpSync(from, join(folder, to), { recursive: true, dereference: true });
  for (const path of COPIED) copy(join(ROOT, path), path);
  for (const path of findLibraries()) copy(path, `lib/${basename(path)}`);
  copy(process.execPath, NODE);
  copy(join(ROOT, 'bench/gpu/run.sh'), 'run');

  mkdirSync(join(folder, 'data'));
  for (const [name, bytes] of Object.entries(data)) writeFileSync(join(folder, 'data', name), bytes);

  const { stdout: commit } = spawnSync('git', ['describe', '--always', '--dirty'], { cwd: ROOT, encoding: 'utf8' });
  const description = `inferloom ${commit?.trim() || manifest.version}, onnxruntime-web ${manifest.devDependencies['onnxruntime-web']}`;
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ type: 'module', description }));

  await build({
    config: false,
    cwd: ROOT,
    tsconfig: 'tsconfig.base.json',
    entry: { main: 'bench/gpu/main.ts', row: 'bench/gpu/row.ts', thread: 'bench/gpu/page/thread.ts' },
    outDir: join(folder, 'bench'),
    deps: { alwaysBundle: (id) => id !== 'webgpu', neverBundle: ['webgpu'], onlyBundle: false },
    checks: { pluginTimings: false },
    dts: false,
    fixedExtension: false,
    logLevel: 'warn',
  });
}
