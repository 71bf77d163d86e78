// `npm run demo` builds the page and serves it on loopback.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { alias } from '../scripts/aliases.js';
import { root, setUp } from '../scripts/set-up.js';
import { embeddingServer } from './server/embedding.js';
import { readFlags, USAGE } from './server/flags.js';
import { localModels, serveModels } from './server/local-models.js';
import { completeSite, ISOLATION, keepAssets } from './server/site.js';

async function serve() {
  const flags = readFlags(process.argv.slice(2));
  if (flags.help) return console.log(USAGE);
  // npm moves to the package's folder, but paths were typed somewhere else.
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const shared = localModels(flags, cwd);
  const plugins = [serveModels(shared), keepAssets()];

  setUp();
  if (!flags.server && !flags.build) plugins.push(await embeddingServer(flags, cwd));
  // Vite may not have been installed until now.
  const { build, preview } = await import('vite');
  const config = { root: join(root, 'demo'), base: './', appType: 'mpa', configFile: false, logLevel: 'warn' };
  // The race page is the benchmark's, which imports the sources, and ONNX Runtime on demand.
  Object.assign(config, { resolve: { alias }, worker: { format: 'es' } });
  const pages = readdirSync(config.root).filter((name) => name.endsWith('.html'));
  const rolldownOptions = { input: pages.map((name) => join(config.root, name)) };
  if (flags.build) {
    const outDir = resolve(cwd, flags.build);
    await build({ ...config, build: { outDir, emptyOutDir: false, rolldownOptions } });
    await completeSite(outDir, shared, flags);
    return console.log(`The site is in ${outDir}`);
  }
  // A folder of its own, or a second demo would empty it under this one's pages.
  const outDir = mkdtempSync(join(tmpdir(), 'inferloom-demo-'));
  process.once('exit', () => rmSync(outDir, { recursive: true, force: true }));
  process.once('SIGINT', () => process.exit(130));
  config.build = { outDir, emptyOutDir: true, rolldownOptions };
  await build(config);
  const server = await preview({
    ...config,
    plugins,
    preview: { host: '127.0.0.1', port: flags.port, cors: false, headers: ISOLATION },
  });
  console.log(`The demo is at ${server.resolvedUrls.local[0]}`);
}

await serve().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
