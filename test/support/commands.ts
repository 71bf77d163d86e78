import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './paths';

/** A user's. npm passes its own settings down to scripts, and they would point an install at this repository. */
export const USER_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local)|FORCE_COLOR|NODE_PATH|NODE_ENV)/i.test(name),
    ),
  ),
  NEXT_TELEMETRY_DISABLED: '1',
  NO_COLOR: '1',
};

export const run = (cwd, command, ...args) =>
  promisify(execFile)(command, args, { cwd, env: USER_ENV, maxBuffer: 1e8 }).catch((error) => {
    error.message += error.stdout;
    throw error;
  });

/** Gives the path of the tarball. */
export async function pack(folder) {
  const { stdout } = await run(ROOT, 'npm', 'pack', '--json', '--pack-destination', folder);
  return join(folder, JSON.parse(stdout)[0].filename);
}
