import { build } from 'tsdown';
import { ROOT } from './paths';

/** Bundles a script for a page or a worker. */
export async function bundle(entry, outDir) {
  await build({
    config: false,
    cwd: ROOT,
    entry,
    outDir,
    tsconfig: 'tsconfig.base.json',
    platform: 'browser',
    deps: { alwaysBundle: [/./], onlyBundle: false },
    clean: false,
    dts: false,
    logLevel: 'error',
  });
}
