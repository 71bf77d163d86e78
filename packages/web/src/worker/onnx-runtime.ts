import type { StartedEngine } from '@inferloom/engines/choose';
import type { OnnxRuntime } from '@inferloom/engines/onnx/engine';
import { ON_GPU, UNSHARED } from '@inferloom/engines/threads';
import { requireWebAssembly } from '@inferloom/engines/wasm-support';
import { importAsset } from './import-asset';
import { hookOnnxThreads } from './threads';
import { wasmThreads } from './wasm-threads';

// Each URL is written out whole, since that is the form in which bundlers find a file to copy.
const ONNX_BUILDS = {
  wasm: () => ({
    script: new URL('../assets/ort-wasm.js', import.meta.url),
    glue: new URL('../assets/ort-wasm-glue.js', import.meta.url),
    wasm: new URL('../assets/ort-wasm.wasm', import.meta.url),
  }),
  webgpu: () => ({
    script: new URL('../assets/ort-webgpu.js', import.meta.url),
    glue: new URL('../assets/ort-webgpu-glue.js', import.meta.url),
    wasm: new URL('../assets/ort-webgpu.wasm', import.meta.url),
  }),
};

export async function startOnnx(backend: keyof typeof ONNX_BUILDS, asked?: number): Promise<StartedEngine> {
  requireWebAssembly();
  hookOnnxThreads();
  const { script, ...files } = ONNX_BUILDS[backend]();
  const [first, { lacksSharedMemory, startOnnxWeb }, gpu] = await Promise.all([
    importAsset<OnnxRuntime>(script),
    import('@inferloom/engines/onnx/web'),
    backend === 'webgpu' ? import('./gpu') : undefined,
  ]);
  const start = async (ort: OnnxRuntime, isUnshared: boolean): Promise<StartedEngine> => {
    const threads = backend === 'webgpu' ? ON_GPU : isUnshared ? UNSHARED : wasmThreads(asked);
    const build = { ort, ...files, isUnshared };
    const engine = await startOnnxWeb(build, backend, threads.threads, gpu?.gpuTransport(ort));
    return { ...threads, engine: (await gpu?.checkedOnnx(engine)) ?? engine };
  };
  return start(first, false).catch(async (thrown) => {
    if (!lacksSharedMemory(thrown)) throw thrown;
    // A runtime that failed to start never tries again, and another address gives a new one.
    script.searchParams.set('unshared', '1');
    return start(await importAsset(script), true);
  });
}
