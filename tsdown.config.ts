import { defineConfig, type UserConfig } from 'tsdown';
import manifest from './package.json' with { type: 'json' };
import { keepCached } from './scripts/keep-cached.ts';
import { collectBundled } from './scripts/notices.ts';
import { fetchOnDemand } from './scripts/on-demand.ts';

const DEPENDENCIES = Object.keys(manifest.dependencies).map((name) => new RegExp(`^${name}(/|$)`));

/**
 * Modules that a page fetches only when it reaches their `import()`, each as one file of dist/assets. Node imports them
 * plainly. Each has its own copy of what it imports, so it shares no module state with the worker.
 */
const ON_DEMAND = {
  'any-sha256': 'packages/store/src/portable-hash.ts',
  'box-steps': 'packages/vision/src/steps/boxes.ts',
  'file-type': 'packages/runtime/src/service/undecodable.ts',
  gpu: 'packages/web/src/worker/gpu.ts',
  konduit: 'packages/compat/konduit/src/load/translate.ts',
  'konduit-steps': 'packages/compat/konduit/src/steps/index.ts',
  keras: 'packages/formats/src/keras/read.ts',
  metadata: 'packages/formats/src/metadata/index.ts',
  offload: 'packages/runtime/src/offload/offloader.ts',
  openvino: 'packages/formats/src/openvino/read.ts',
  'ort-engine': 'packages/engines/src/onnx/web.ts',
  ovms: 'packages/compat/ovms/src/load/translate.ts',
  'ovms-steps': 'packages/compat/ovms/src/steps/index.ts',
  pmml: 'packages/formats/src/pmml/read.ts',
  'python-step': 'packages/python/src/step.ts',
  resnet: 'packages/formats/src/architectures/resnet/read.ts',
  samediff: 'packages/formats/src/samediff/read.ts',
  tensorflow: 'packages/formats/src/tensorflow/read.ts',
  'table-steps': 'packages/tables/src/steps/index.ts',
  'tensor-steps': 'packages/tensors/src/arrays/index.ts',
  'text-steps': 'packages/text/src/steps.ts',
  tfjs: 'packages/engines/src/tfjs/engine.ts',
  yaml: 'packages/core/src/config/parse.ts',
  zip: 'packages/formats/src/read-zip.ts',
};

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

/** One file with no imports, which a bundler copies as it is and a worker fetches when it needs it. */
const asset = (name: string, entry: string): UserConfig => ({
  ...forPages,
  entry: { [name]: entry },
  outDir: 'dist/assets',
  minify: true,
  inputOptions: (options) => ({ ...options, plugins: [withoutNodeModules, options.plugins] }),
  outputOptions: { codeSplitting: false },
});

const presets = { faces: 'packages/faces/src/preset.ts', vision: 'packages/vision/src/preset.ts' };

export default defineConfig([
  {
    ...forPages,
    entry: {
      index: 'packages/web/src/page/index.ts',
      worker: 'packages/web/src/worker/index.ts',
      'helper-thread': 'packages/web/src/worker/helper-thread.ts',
      'default-worker': 'packages/web/src/worker/default-worker.ts',
      gallery: 'packages/web/src/gallery/index.ts',
      react: 'packages/web/src/react/index.ts',
      ...presets,
    },
    outDir: 'dist/web',
    minify: true,
    plugins: [collectBundled, keepCached, fetchOnDemand(ON_DEMAND)],
  },
  // Apart from the Node build, so that no chunk of it can import from Node.
  { ...shared, platform: 'neutral', entry: { index: 'apps/server/src/index.ts' }, outDir: 'dist/server' },
  ...Object.entries(ON_DEMAND).map(([name, entry]) => asset(name, entry)),
  {
    ...shared,
    platform: 'node',
    shims: true,
    entry: {
      index: 'packages/node/src/index.ts',
      worker: 'packages/node/src/worker/index.ts',
      'helper-thread': 'packages/node/src/worker/helper-thread.ts',
      'thread-entry': 'packages/node/src/worker/thread-entry.ts',
      'process-entry': 'packages/node/src/process/entry.ts',
      gallery: 'packages/node/src/gallery/index.ts',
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
      node: 'packages/node/src/index.ts',
      worker: 'packages/node/src/worker/index.ts',
      server: 'apps/server/src/index.ts',
      'server-node': 'apps/server/src/node/index.ts',
      react: 'packages/web/src/react/index.ts',
      'gallery-web': 'packages/web/src/gallery/index.ts',
      'gallery-node': 'packages/node/src/gallery/index.ts',
      ...presets,
    },
    // Without `build`, files are emitted as the bundler's threads reach them, and the order of a union's members varies.
    dts: { emitDtsOnly: true, build: true },
    outDir: 'dist/types',
  },
]);
