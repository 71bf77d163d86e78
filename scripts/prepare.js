// Runs for `npm pack` and for an install from git. In the second, npm has installed the root's own dependencies.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { build, install, root } from './set-up.js';

const has = (folder) => existsSync(join(root, 'node_modules', folder));

if (has('.pnpm') || !has('tsdown')) install();
build();
