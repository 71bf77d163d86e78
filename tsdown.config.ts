import { resolve } from 'node:path';
import { defineConfig, type UserConfig } from 'tsdown';
import manifest from './package.json' with { type: 'json' };
import { buildHash } from './scripts/build-hash.ts';
import { bundlerHints } from './scripts/bundler-hints.ts';
import { keepCached } from './scripts/keep-cached.ts';
import { collectBundled } from './scripts/notices.ts';
import { fetchOnDemand, padSmallAssets } from './scripts/on-demand.ts';

const DEPENDENCIES = Object.keys(manifest.dependencies).map((name) => new RegExp(`^${name}(/|$)`));

/** Each is dozens of files, which Node would find and read again for every worker. */
const SLOW_TO_IMPORT = /^(zod|yaml|@bufbuild\/protobuf|@connectrpc\/[\w-]+|@petamoriken\/float16)(\/|$)/;

const shared = {
  tsconfig: 'tsconfig.base.json',
  format: 'esm',
  target: 'es2022',
  dts: false,
  clean: false,
  fixedExtension: false,
  logLevel: 'warn',
  plugins: [collectBundled],
  checks: { pluginTimings: false },
  deps: { onlyBundle: false },
} satisfies UserConfig;

/** A worker has no import map, so what a page loads has its dependencies inside. */
const forPages = {
  ...shared,
  platform: 'browser',
  deps: { alwaysBundle: DEPENDENCIES, onlyBundle: false },
} satisfies UserConfig;

/** TensorFlow.js requires these on its Node paths. Its manifests blank them for browsers, which tsdown overlooks. */
const withoutNodeModules = {
  name: 'without-node-modules',
  resolveId: (id: string) =>
    /^(node-fetch|crypto|fs|os|path|util|perf_hooks|worker_threads)$/.test(id) ? '\0empty' : null,
  load: (id: string) => (id === '\0empty' ? 'export {};' : null),
};

/** No module of ours or of Zod's acts when it is imported, so a file can leave out all of core that it does not use. */
const withoutSideEffects = { moduleSideEffects: (id: string) => !/\.ts$|[\\/]zod[\\/]/.test(id) };

/** The modules that a page imports lazily, by asset name. The page's build fills this in. */
const assets = new Map<string, string>();

/**
 * To be called after the page's build. Each asset is one file with no imports, which a bundler copies as it is. It has
 * its own copy of what it imports, so it shares no module state with the worker.
 */
export const assetConfigs = (): UserConfig[] =>
  [...assets].map(([name, entry]) => ({
    ...forPages,
    entry: { [name]: entry },
    outDir: 'dist/assets',
    minify: true,
    treeshake: withoutSideEffects,
    inputOptions: (options) => ({ ...options, plugins: [withoutNodeModules, options.plugins, padSmallAssets] }),
    outputOptions: { codeSplitting: false },
  }));

/** Entries that are the same on every platform. */
const portable = {
  faces: 'packages/faces/src/preset.ts',
  search: 'packages/search/src/index.ts',
  text: 'packages/text/src/preset.ts',
  vision: 'packages/vision/src/preset.ts',
};

const DRAW = 'packages/vision/src/draw/public.ts';
const LIVENESS = 'packages/faces/src/liveness/index.ts';

const forWeb = {
  ...forPages,
  outDir: 'dist/web',
  minify: true,
  plugins: [collectBundled, keepCached, fetchOnDemand(assets), bundlerHints],
} satisfies UserConfig;

/** A start calls much of these chunks. Chromium compiles a file with this comment whole, and keeps that in its code cache. */
const compileHint = ({ name }: { name: string }): string =>
  /^(runtime|engine)$/.test(name) ? '//# allFunctionsCalledOnLoad' : '';

/** The assets that reading and compiling a text model takes. Apart, each would bring its own copy of what they share. */
const FOR_TEXT =
  /^(text-steps|formats-(architectures-read|metadata(-text)?)|compiler-(program-operators|schedule-(lower-full|expand)|wasm-emit-further))$/;

const withTextPacks = {
  name: 'with-text-packs',
  resolveId: (id: string) => (id === '@inferloom/packs/index' ? resolve('packages/packs/src/text-worker.ts') : null),
};

/** The default worker with other packs, for a page's pipelines of text alone. */
const textWorker: UserConfig = {
  ...forWeb,
  entry: { 'text-worker': 'packages/web/src/worker/default-worker.ts' },
  define: { INFERLOOM_BUILD: JSON.stringify(buildHash()) },
  plugins: [withTextPacks, collectBundled, keepCached, fetchOnDemand(assets, FOR_TEXT), bundlerHints],
  outputOptions: {
    codeSplitting: { groups: [{ name: 'text-runtime', test: (id) => !id.endsWith('default-worker.ts') }] },
  },
};

export default defineConfig([
  // Each file costs a worker's start a request, even from the cache, so these share no chunk with the page's entries.
  {
    ...forWeb,
    entry: {
      worker: 'packages/web/src/worker/index.ts',
      'default-worker': 'packages/web/src/worker/default-worker.ts',
    },
    define: { INFERLOOM_BUILD: JSON.stringify(buildHash()) },
    outputOptions: {
      codeSplitting: {
        groups: [{ name: 'runtime', tags: ['$initial'], test: (id) => !id.endsWith('default-worker.ts') }],
      },
      postBanner: compileHint,
    },
  },
  { ...forWeb, entry: { 'helper-thread': 'packages/web/src/worker/helper-thread.ts' } },
  { ...forWeb, entry: { 'cluster-worker': 'packages/web/src/clusters/worker.ts' } },
  {
    ...forWeb,
    entry: {
      index: 'packages/web/src/page/index.ts',
      gallery: 'packages/web/src/gallery/index.ts',
      react: 'packages/web/src/react/index.ts',
      ...portable,
    },
  },
  // Apart from the page's build, where sharing code with it would split the worker into more files.
  {
    ...forPages,
    entry: { draw: DRAW, video: 'packages/web/src/video/index.ts' },
    outDir: 'dist/web',
    minify: true,
    plugins: [collectBundled, fetchOnDemand(assets), bundlerHints],
  },
  // Each apart, so that no other page downloads any of it.
  ...['page/train', 'worker/train-worker'].map((file) => ({
    ...forWeb,
    entry: [`packages/web/src/${file}.ts`],
    treeshake: withoutSideEffects,
  })),
  { ...forWeb, entry: { liveness: LIVENESS }, treeshake: withoutSideEffects },
  textWorker,
  // Apart from the Node build, so that no chunk of it can import from Node.
  { ...shared, platform: 'neutral', entry: { index: 'apps/server/src/index.ts' }, outDir: 'dist/server' },
  {
    ...shared,
    platform: 'node',
    shims: true,
    deps: { alwaysBundle: [SLOW_TO_IMPORT], onlyBundle: false },
    entry: {
      index: 'packages/node/src/index.ts',
      worker: 'packages/node/src/worker/index.ts',
      'helper-thread': 'packages/node/src/worker/helper-thread.ts',
      'thread-entry': 'packages/node/src/worker/thread-entry.ts',
      'cluster-worker': 'packages/node/src/clusters/worker.ts',
      'process-entry': 'packages/node/src/process/entry.ts',
      gallery: 'packages/node/src/gallery/index.ts',
      video: 'packages/node/src/video.ts',
      train: 'packages/node/src/train.ts',
      'train-worker': 'packages/node/src/worker/train-worker.ts',
      cli: 'apps/cli/src/main.ts',
      server: 'apps/server/src/node/index.ts',
    },
    outDir: 'dist/node',
  },
  {
    ...shared,
    plugins: [],
    tsconfig: 'tsconfig.types.json',
    entry: {
      web: 'packages/web/src/page/index.ts',
      draw: DRAW,
      liveness: LIVENESS,
      node: 'packages/node/src/index.ts',
      worker: 'packages/node/src/worker/index.ts',
      server: 'apps/server/src/index.ts',
      'server-node': 'apps/server/src/node/index.ts',
      react: 'packages/web/src/react/index.ts',
      'video-web': 'packages/web/src/video/index.ts',
      'video-node': 'packages/node/src/video.ts',
      'train-web': 'packages/web/src/page/train.ts',
      'train-node': 'packages/node/src/train.ts',
      'gallery-web': 'packages/web/src/gallery/index.ts',
      'gallery-node': 'packages/node/src/gallery/index.ts',
      ...portable,
    },
    // Without `build`, files are emitted as the bundler's threads reach them, and the order of a union's members varies.
    dts: { emitDtsOnly: true, build: true },
    outDir: 'dist/types',
  },
]);
