import { cp, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** WASM threads need a page that is cross-origin isolated. */
export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Scripts are named by their content. Kept by the browser, they let a page start new workers while its site is down. */
export const KEEP_FOR_EVER = 'public, max-age=31536000, immutable';

/** A Vite plugin that says so. */
export function keepAssets() {
  function mark(_request, response, next) {
    response.setHeader('Cache-Control', KEEP_FOR_EVER);
    next();
  }
  return { name: 'keep-assets', configurePreviewServer: ({ middlewares }) => void middlewares.use('/assets', mark) };
}

/** Adds the settings, a local mirror and the headers to the built page, for a host that only serves files. */
export async function completeSite(site, { settings, files }, { server }) {
  for (const [address, path] of files)
    if ((await stat(path)).isFile()) await cp(path, join(site, decodeURIComponent(address)));
  await writeFile(join(site, 'settings.json'), JSON.stringify({ ...settings, server: server && { url: server } }));
  const headers = Object.entries(ISOLATION).map(([name, value]) => `  ${name}: ${value}\n`);
  await writeFile(join(site, '_headers'), `/*\n${headers.join('')}/assets/*\n  Cache-Control: ${KEEP_FOR_EVER}\n`);
}
