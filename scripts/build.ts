import { copyFile, cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { configJsonSchema } from '@inferloom/core/config/json-schema';
import { builtInPacks } from '@inferloom/packs/index';
import { allStepsOf } from '@inferloom/runtime/service/steps';
import { build } from 'tsdown';
import configs from '../tsdown.config.ts';
import { writeCommonJs } from './commonjs.ts';
import { bundled, writeNotices } from './notices.ts';

const ORT = 'node_modules/onnxruntime-web';

/** Engine files that ship as they are. Scripts end in .js, since some servers send .mjs with the wrong type. */
const ENGINE_FILES = {
  'ort-wasm.js': `${ORT}/dist/ort.wasm.min.mjs`,
  'ort-wasm-glue.js': `${ORT}/dist/ort-wasm-simd-threaded.mjs`,
  'ort-wasm.wasm': `${ORT}/dist/ort-wasm-simd-threaded.wasm`,
  'ort-webgpu.js': `${ORT}/dist/ort.webgpu.min.mjs`,
  'ort-webgpu-glue.js': `${ORT}/dist/ort-wasm-simd-threaded.asyncify.mjs`,
  'ort-webgpu.wasm': `${ORT}/dist/ort-wasm-simd-threaded.asyncify.wasm`,
  'tfjs.wasm': 'node_modules/@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm',
};

/**
 * Bundlers would look for the source maps and default binaries that these scripts name, and warn. And webpack minifies a
 * copied .js file as a script, where `await` at the top level is a syntax error.
 */
function forBundlers(script: string): string {
  return script
    .replace('isPthread=(await import("worker_threads"))', 'isPthread=process.getBuiltinModule("worker_threads")')
    .replace(/^\/\/# sourceMappingURL=.*$/m, '')
    .replace(/new URL\((?="[\w.-]+\.wasm",import\.meta\.url)/g, '$&/* @vite-ignore */');
}

/** Lets a worker choose who starts ONNX Runtime's threads: see packages/web/src/worker/threads.ts. */
const withThreadHook = (script: string): string =>
  script.replace('new Worker(new URL(import.meta.url)', 'globalThis.inferloomStartThread?.(import.meta.url)??$&');

await rm('dist', { recursive: true, force: true });
await mkdir('dist/assets', { recursive: true });
await Promise.all(configs.map((config) => build({ ...config, config: false })));
for (const [name, source] of Object.entries(ENGINE_FILES)) {
  const target = `dist/assets/${name}`;
  await (name.endsWith('.js')
    ? writeFile(target, withThreadHook(forBundlers(await readFile(source, 'utf8'))))
    : copyFile(source, target));
}
await cp('packages/python/src/node/python-host', 'dist/node/python-host', { recursive: true });
await writeCommonJs();
await writeFile('dist/schema.json', `${JSON.stringify(configJsonSchema(await allStepsOf(builtInPacks())), null, 2)}\n`);
await writeFile('dist/NOTICES.md', writeNotices([ORT, ...bundled]));
