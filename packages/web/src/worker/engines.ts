import type { LoadReference } from '@inferloom/compiler/program/reference';
import { failure } from '@inferloom/core';
import { compiledOnWasm } from '@inferloom/engines/compiled/entry';
import { compiledOnGpu } from '@inferloom/engines/compiled/gpu-entry';
import type { Engine } from '@inferloom/engines/engine';
import { type Candidates, candidatesFrom, ONNX_WEB } from '@inferloom/engines/table';
import { tfjsOnGpu, tfjsOnWasm } from '@inferloom/engines/tfjs/entry';
import { requireAdapter } from '@inferloom/engines/webgpu';
import { startOnnx } from './onnx-runtime';
import { startHelper } from './threads';
import { threadsForCores, wasmThreads } from './wasm-threads';

const HAS_GPU = 'There is a GPU.';

/** One frame of a 60 Hz display. A quicker model is not worth the megabytes of ONNX Runtime's build for WebGPU. */
const ONNX_QUICK_MS = 16;

const withErrorChecks = async (engine: Engine): Promise<Engine> => (await import('./gpu')).checkedEngine(engine);

/** A page's table of engines, best first. */
export function webCandidates(): Candidates {
  let adapter: Promise<GPUAdapter> | undefined;
  return candidatesFrom(({ backend, threads, compile, gpuFailure }) => {
    async function findDevice(): Promise<GPUAdapter> {
      if (gpuFailure && backend === 'auto')
        throw failure('backend-unavailable', gpuFailure, 'Create the pipeline again.');
      adapter ??= requireAdapter(navigator.gpu, { allowSoftware: backend === 'webgpu' });
      return adapter;
    }
    async function startBackend(loadReference: LoadReference) {
      // The one that was found at the start may have expired since.
      const fresh = requireAdapter(navigator.gpu, { allowSoftware: backend === 'webgpu' });
      const [gpu, found] = await Promise.all([import('./gpu'), fresh]);
      return gpu.startBackend(found, loadReference);
    }
    const onnxOnGpu = () => findDevice().then(() => startOnnx('webgpu'));
    // Without shared memory, a batch is spread over workers instead.
    const compiler = { ...wasmThreads(threads), workers: threadsForCores(threads).threads, startHelper };
    return [
      compile && compiledOnGpu({ reason: HAS_GPU, findDevice, startBackend }),
      { ...ONNX_WEB, backend: 'webgpu', reason: HAS_GPU, findDevice, quickMs: ONNX_QUICK_MS, start: onnxOnGpu },
      compile && { ...compiledOnWasm(compiler), isEager: true },
      { ...ONNX_WEB, start: () => startOnnx('wasm', threads), isEager: !compile },
      tfjsOnGpu({ reason: HAS_GPU, findDevice, withErrorChecks }),
      tfjsOnWasm(() => new URL('../assets/tfjs.wasm', import.meta.url).href),
    ];
  });
}
