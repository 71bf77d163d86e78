// Runs a TypeScript file of this repository, with its path aliases: node scripts/run-typescript.js FILE [ARGUMENTS…]
import { join, resolve } from 'node:path';
import { createJiti } from 'jiti';
import { root } from './set-up.js';

const [file] = process.argv.splice(2, 1);
await createJiti(import.meta.url, { tsconfigPaths: join(root, 'tsconfig.base.json'), fsCache: false }).import(
  resolve(file),
);
