import { resolve } from 'node:path';
import type { Rolldown } from 'tsdown';

const PREFIX = 'asset:';
const IGNORE = '/* @vite-ignore */ /* webpackIgnore: true */';

/**
 * For the page's build. Turns each `import()` of a listed module into an import of `dist/assets/NAME.js` by URL.
 * A bundler that makes one file of a worker folds a plain `import()` into it, but only copies a file that a URL names.
 */
export function fetchOnDemand(modules: Record<string, string>): Rolldown.Plugin {
  const names = new Map(Object.entries(modules).map(([name, entry]) => [resolve(entry), name]));
  return {
    name: 'fetch-on-demand',
    async resolveDynamicImport(specifier, importer) {
      const name = names.get(resolve((await this.resolve(specifier, importer))?.id ?? ''));
      return name ? { id: PREFIX + name, external: true } : null;
    },
    // After the minifier, whose backticks and lost comments would hide these forms from bundlers.
    generateBundle(_, bundle) {
      for (const chunk of Object.values(bundle)) {
        if (chunk.type !== 'chunk') continue;
        chunk.code = chunk.code
          .replace(
            new RegExp(`import\\(["\`]${PREFIX}([\\w-]+)["\`]\\)`, 'g'),
            `import(${IGNORE} new URL("../assets/$1.js",import.meta.url).href)`,
          )
          .replace(/import\((\w+\.href)\)/g, `import(${IGNORE} $1)`)
          .replace(/new URL\(`([\w./-]+)`,import\.meta\.url\)/g, 'new URL("$1",import.meta.url)')
          .replaceAll('{type:`module`}', '{type:"module"}');
      }
    },
  };
}
