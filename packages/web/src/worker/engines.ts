import type { Engine } from '@inferloom/core';
import type { Candidate, StartedEngine, Threads } from '@inferloom/engines/choose';
import { startOnce } from '@inferloom/engines/once';
import type { OnnxRuntime } from '@inferloom/engines/onnx/engine';
import { startOnnxWeb } from '@inferloom/engines/onnx/web';
import type * as Tfjs from '@inferloom/engines/tfjs/engine';
import { chooseThreads, MOST_WASM_THREADS, ON_GPU, TFJS_THREADS } from '@inferloom/engines/threads';
import { requireAdapter } from '@inferloom/engines/webgpu';
import type { Platform } from '@inferloom/runtime/service/platform';
import { importAsset } from './import-asset';

type WebBackend = 'webgpu' | 'wasm';

// Each URL is written out whole, since that is the form in which bundlers find a file to copy.
const ONNX_BUILDS = {
  wasm: async () => ({
    ort: await importAsset<OnnxRuntime>(new URL('../assets/ort-wasm.js', import.meta.url)),
    glue: new URL('../assets/ort-wasm-glue.js', import.meta.url),
    wasm: new URL('../assets/ort-wasm.wasm', import.meta.url),
  }),
  webgpu: async () => ({
    ort: await importAsset<OnnxRuntime>(new URL('../assets/ort-webgpu.js', import.meta.url)),
    glue: new URL('../assets/ort-webgpu-glue.js', import.meta.url),
    wasm: new URL('../assets/ort-webgpu.wasm', import.meta.url),
  }),
};

function wasmThreads(asked: number | undefined): Threads {
  if (crossOriginIsolated) return chooseThreads(asked, navigator.hardwareConcurrency ?? 1, MOST_WASM_THREADS);
  const headers = '"Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp"';
  return { threads: 1, threadsReason: `The page is not cross-origin isolated. For threads, serve it with ${headers}.` };
}

async function startOnnx(backend: WebBackend, asked: number | undefined): Promise<StartedEngine> {
  const threads = backend === 'wasm' ? wasmThreads(asked) : ON_GPU;
  return { ...threads, engine: await startOnnxWeb(await ONNX_BUILDS[backend](), backend, threads.threads) };
}

async function startTfjs(backend: WebBackend): Promise<StartedEngine> {
  const tfjs = await importAsset<typeof Tfjs>(new URL('../assets/tfjs.js', import.meta.url));
  const engine = await tfjs.startTfjs(backend, new URL('../assets/tfjs.wasm', import.meta.url).href);
  return { ...(backend === 'wasm' ? TFJS_THREADS : ON_GPU), engine: engine as Engine };
}

export function webCandidates(): Platform['candidates'] {
  const once = startOnce<StartedEngine>();
  return (format, { backend: asked, threads }) => {
    const isAuto = asked === 'auto';
    const backends: WebBackend[] = isAuto ? ['webgpu', 'wasm'] : [asked as WebBackend];
    return backends.map(
      (backend): Candidate => ({
        backend,
        engine: format === 'onnx' ? 'onnxruntime-web' : 'tfjs',
        reason: !isAuto ? 'It was asked for.' : backend === 'webgpu' ? 'There is a GPU.' : 'So it runs on WASM.',
        start: () =>
          once(`${format} ${backend}`, async () => {
            if (backend === 'webgpu') await requireAdapter(navigator.gpu, { allowSoftware: !isAuto });
            return format === 'onnx' ? startOnnx(backend, threads) : startTfjs(backend);
          }),
      }),
    );
  };
}
