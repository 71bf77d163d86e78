import { cp, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** WASM threads need a page that is cross-origin isolated. */
export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Adds the settings, a local mirror and the headers to the built page, for a host that only serves files. */
export async function completeSite(site, { settings, files }, { server }) {
  for (const [address, path] of files)
    if ((await stat(path)).isFile()) await cp(path, join(site, decodeURIComponent(address)));
  await writeFile(join(site, 'settings.json'), JSON.stringify({ ...settings, server: server && { url: server } }));
  const headers = Object.entries(ISOLATION).map(([name, value]) => `  ${name}: ${value}\n`);
  await writeFile(join(site, '_headers'), `/*\n${headers.join('')}`);
}
