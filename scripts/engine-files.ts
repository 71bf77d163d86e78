import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { applyPatches, type Patch } from './patch.ts';

export const ORT = 'node_modules/onnxruntime-web';

/** Bundlers would look for the source map, and warn. */
const SCRIPT_PATCHES: Patch[] = [{ find: /^\/\/# sourceMappingURL=.*$/m, replacement: '' }];

const GLUE_PATCHES: Patch[] = [
  // webpack minifies a copied .js file as a script, where `await` at the top level is a syntax error.
  {
    find: 'isPthread=(await import("worker_threads"))',
    replacement: 'isPthread=process.getBuiltinModule("worker_threads")',
  },
  // Vite would look for the default binary, and warn.
  { find: /new URL\((?="[\w.-]+\.wasm",import\.meta\.url)/g, replacement: '$&/* @vite-ignore */' },
  // Lets a worker choose who starts ONNX Runtime's threads: see packages/web/src/worker/threads.ts.
  {
    find: 'new Worker(new URL(import.meta.url)',
    replacement: 'globalThis.inferloomStartThread?.(import.meta.url)??$&',
  },
];

/** By their names in dist/assets. Scripts end in .js, since some servers send .mjs with the wrong type. */
const ENGINE_FILES: Record<string, [source: string, patches?: Patch[]]> = {
  'ort-wasm.js': [`${ORT}/dist/ort.wasm.min.mjs`, SCRIPT_PATCHES],
  'ort-wasm-glue.js': [`${ORT}/dist/ort-wasm-simd-threaded.mjs`, GLUE_PATCHES],
  'ort-wasm.wasm': [`${ORT}/dist/ort-wasm-simd-threaded.wasm`],
  'ort-webgpu.js': [`${ORT}/dist/ort.webgpu.min.mjs`, SCRIPT_PATCHES],
  'ort-webgpu-glue.js': [`${ORT}/dist/ort-wasm-simd-threaded.asyncify.mjs`, GLUE_PATCHES],
  'ort-webgpu.wasm': [`${ORT}/dist/ort-wasm-simd-threaded.asyncify.wasm`],
  'tfjs.wasm': ['node_modules/@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm'],
};

/** Copies the third-party files that are not bundled. */
export async function copyEngineFiles(): Promise<void> {
  for (const [name, [source, patches]] of Object.entries(ENGINE_FILES)) {
    const target = `dist/assets/${name}`;
    await (patches
      ? writeFile(target, applyPatches(source, await readFile(source, 'utf8'), patches))
      : copyFile(source, target));
  }
}
