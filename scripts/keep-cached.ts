import type { Rolldown } from 'tsdown';
import { applyPatches } from './patch.ts';

/**
 * The minifier of webpack 5.114.2 turns Zod's `cached(() => normalise(def))` into `new Cached(() => def)` when it inlines
 * both functions, and every config then fails. It does not inline one that names itself. This can go when the webpack
 * example passes without it.
 */
export const keepCached: Rolldown.Plugin = {
  name: 'keep-cached',
  transform: {
    filter: { id: /zod[\\/]v4[\\/]core[\\/]util\.js$/ },
    handler: (code, file) =>
      applyPatches(file, code, [{ find: 'new Cached(getter)', replacement: 'new Cached(getter, cached)' }]),
  },
};
