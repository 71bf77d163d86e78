import { failure } from '@inferloom/core';
import { candidateMaker, ON_WASM } from '@inferloom/engines/candidates';
import type { StartedEngine, Threads } from '@inferloom/engines/choose';
import type { Engine } from '@inferloom/engines/engine';
import type { OnnxRuntime } from '@inferloom/engines/onnx/engine';
import { chooseThreads, MOST_WASM_THREADS, ON_GPU, TFJS_THREADS, UNSHARED } from '@inferloom/engines/threads';
import { requireWebAssembly } from '@inferloom/engines/wasm-support';
import { requireAdapter } from '@inferloom/engines/webgpu';
import type { Platform } from '@inferloom/runtime/service/platform';
import { importAsset } from './import-asset';
import { hookOnnxThreads, startHelper } from './threads';

type WebBackend = 'webgpu' | 'wasm';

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

const NOT_ISOLATED: Threads = {
  threads: 1,
  threadsReason:
    'The page is not cross-origin isolated. For threads, serve it with "Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp".',
};
/** WebKitGTK has none, even in an isolated page. */
const NO_SHARED_BUFFERS: Threads = { threads: 1, threadsReason: 'This browser has no SharedArrayBuffer.' };

function wasmThreads(asked: number | undefined): Threads {
  if (!crossOriginIsolated) return NOT_ISOLATED;
  if (typeof SharedArrayBuffer === 'undefined') return NO_SHARED_BUFFERS;
  return chooseThreads(asked, navigator.hardwareConcurrency ?? 1, MOST_WASM_THREADS);
}

async function startOnnx(backend: WebBackend, asked: number | undefined): Promise<StartedEngine> {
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

async function startTfjs(backend: WebBackend): Promise<StartedEngine> {
  if (backend === 'wasm') requireWebAssembly();
  const tfjs = await import('@inferloom/engines/tfjs/engine');
  const engine = await tfjs.startTfjs(backend, new URL('../assets/tfjs.wasm', import.meta.url).href);
  if (backend === 'wasm') return { ...TFJS_THREADS, engine: engine as Engine };
  return { ...ON_GPU, engine: (await import('./gpu')).checkedEngine(engine as Engine) };
}

async function startCompiler(asked: number | undefined): Promise<StartedEngine> {
  requireWebAssembly();
  const threads = wasmThreads(asked);
  const { compiledEngine } = await import('@inferloom/engines/compiled/engine');
  // Without shared memory, a batch is spread over workers instead.
  const { threads: workers } = chooseThreads(asked, navigator.hardwareConcurrency ?? 1, MOST_WASM_THREADS);
  return { ...threads, engine: compiledEngine({ ...threads, workers, startHelper }) };
}

export function webCandidates(): Platform['candidates'] {
  const offer = candidateMaker();
  let adapter: Promise<void> | undefined;
  return (format, { backend: asked, threads, compile, gpuFailure }) => {
    const engine = format === 'onnx' ? 'onnxruntime-web' : 'tfjs';
    const start = (backend: WebBackend) => (format === 'onnx' ? startOnnx(backend, threads) : startTfjs(backend));
    const findDevice = async (): Promise<void> => {
      if (gpuFailure && asked === 'auto')
        throw failure('backend-unavailable', gpuFailure, 'Create the pipeline again.');
      adapter ??= requireAdapter(navigator.gpu, { allowSoftware: asked === 'webgpu' });
      return adapter;
    };
    const gpu = offer(engine, 'webgpu', asked, 'There is a GPU.', () => findDevice().then(() => start('webgpu')));
    const compiled = offer('compiled', 'wasm', asked, ON_WASM, () => startCompiler(threads));
    return [
      // TensorFlow.js has one backend at a time, so its two cannot be timed against each other.
      format === 'onnx' ? { ...gpu, findDevice } : gpu,
      ...(compile && format === 'onnx' ? [{ ...compiled, isEager: true }] : []),
      { ...offer(engine, 'wasm', asked, ON_WASM, () => start('wasm')), isEager: !compile },
    ].filter(({ backend }) => asked === 'auto' || backend === asked);
  };
}
