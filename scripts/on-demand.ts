import { relative } from 'node:path';
import type { Rolldown } from 'tsdown';
import { applyEdits, type Edit, nodesOf, stringOf } from './syntax-tree.ts';

/** In `import(…)`, keeps the module in the worker's own bundle, where it shares code and state with the rest. */
const BUNDLED = '/* @bundled */';

/** packages/formats/src/keras/read.ts is `formats-keras-read`. */
function assetNameOf(module: string): string {
  const [, ...parts] = relative('.', module).replace(/\.ts$/, '').split(/[\\/]/);
  return parts.filter((part) => part !== 'src' && part !== 'index').join('-');
}

/**
 * For the page's build. Turns each `import('…')` of one of our modules into an import of `dist/assets/NAME.js` by URL,
 * and adds the module to `assets` under that name. A bundler that makes one file of a worker folds a plain `import()`
 * into it, but only copies a file that a URL names. The modules whose names match `inlined` are left as plain imports.
 */
export function fetchOnDemand(assets: Map<string, string>, inlined?: RegExp): Rolldown.Plugin {
  return {
    name: 'fetch-on-demand',
    transform: {
      filter: { id: { include: /\.ts$/, exclude: /node_modules/ }, code: 'import(' },
      async handler(code, importer) {
        const edits: Edit[] = [];
        for (const node of nodesOf(this.parse(code, { lang: 'ts' }))) {
          if (node.type !== 'ImportExpression') continue;
          const { start, end } = node.source;
          const specifier = stringOf(node.source);
          if (specifier === undefined || code.slice(node.start, start).includes(BUNDLED)) continue;
          const module = (await this.resolve(specifier, importer))?.id;
          if (!module?.endsWith('.ts')) continue;
          const name = assetNameOf(module);
          if (inlined?.test(name)) continue;
          if ((assets.get(name) ?? module) !== module)
            this.error(`${module} and ${assets.get(name)} are both ${name}.js.`);
          assets.set(name, module);
          edits.push({ start, end, text: `new URL("../assets/${name}.js", import.meta.url).href` });
        }
        return applyEdits(code, edits);
      },
    },
  };
}

/** Vite puts a smaller asset into the script that names it, as a data URL, so that every page would download it. */
const LEAST_ASSET_BYTES = 4096;

/** The spaces cost next to nothing once they are compressed. */
export const padSmallAssets: Rolldown.Plugin = {
  name: 'pad-small-assets',
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle))
      if (chunk.type === 'chunk') chunk.code = chunk.code.padEnd(LEAST_ASSET_BYTES);
  },
};
