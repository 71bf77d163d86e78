// Runs for `npm pack` and for an install from git. In the second, npm has installed the root's own dependencies.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { build, install, root } from './set-up.js';

if (!existsSync(join(root, 'node_modules/tsdown'))) install();
build();
