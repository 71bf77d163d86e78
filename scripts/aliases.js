import { fileURLToPath } from 'node:url';
import tsconfig from '../tsconfig.base.json' with { type: 'json' };

/** The paths of tsconfig.base.json, for Vite and Vitest. */
export const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name.replace('*', '(.*)')}$`),
  replacement: fileURLToPath(new URL(`../${path}`, import.meta.url)).replace('*', '$1'),
}));
