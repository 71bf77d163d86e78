import { failure } from '@inferloom/core';
import { compiledOnWasm } from '@inferloom/engines/compiled/entry';
import type { Engine } from '@inferloom/engines/engine';
import { type Candidates, candidatesFrom, ONNX_WEB } from '@inferloom/engines/table';
import { tfjsOnGpu, tfjsOnWasm } from '@inferloom/engines/tfjs/entry';
import { requireAdapter } from '@inferloom/engines/webgpu';
import { startOnnx } from './onnx-runtime';
import { startHelper } from './threads';
import { threadsForCores, wasmThreads } from './wasm-threads';

const HAS_GPU = 'There is a GPU.';

const withErrorChecks = async (engine: Engine): Promise<Engine> => (await import('./gpu')).checkedEngine(engine);

/** A page's table of engines, best first. */
export function webCandidates(): Candidates {
  let adapter: Promise<void> | undefined;
  return candidatesFrom(({ backend, threads, compile, gpuFailure }) => {
    async function findDevice(): Promise<void> {
      if (gpuFailure && backend === 'auto')
        throw failure('backend-unavailable', gpuFailure, 'Create the pipeline again.');
      adapter ??= requireAdapter(navigator.gpu, { allowSoftware: backend === 'webgpu' });
      return adapter;
    }
    const onnxOnGpu = () => findDevice().then(() => startOnnx('webgpu'));
    // Without shared memory, a batch is spread over workers instead.
    const compiler = { ...wasmThreads(threads), workers: threadsForCores(threads).threads, startHelper };
    return [
      { ...ONNX_WEB, backend: 'webgpu', reason: HAS_GPU, findDevice, start: onnxOnGpu },
      compile && { ...compiledOnWasm(compiler), isEager: true },
      { ...ONNX_WEB, start: () => startOnnx('wasm', threads), isEager: !compile },
      tfjsOnGpu({ reason: HAS_GPU, findDevice, withErrorChecks }),
      tfjsOnWasm(() => new URL('../assets/tfjs.wasm', import.meta.url).href),
    ];
  });
}
