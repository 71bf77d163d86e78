import { reasonOf } from '@inferloom/core';
import { diagnoseBinary } from '../binary';
import type { Engine } from '../engine';
import type { GpuTransport } from './capture';
import { type OnnxRuntime, onnxEngine } from './engine';
import { probe } from './probe';
import { startUnshared } from './unshared';

/** One build of onnxruntime-web. Its parts must come from the same release. */
export interface OnnxWebBuild {
  ort: OnnxRuntime;
  /** Threads run this script, so it must stay a file of its own. */
  glue: URL;
  wasm: URL;
  /** Set where shared memory cannot be had. There must then be one thread. */
  isUnshared?: boolean;
}

export async function startOnnxWeb(
  { ort, glue, wasm, isUnshared }: OnnxWebBuild,
  provider: 'wasm' | 'webgpu',
  threads: number,
  transport?: GpuTransport,
): Promise<Engine> {
  ort.env.wasm.wasmPaths = { mjs: glue.href, wasm: wasm.href };
  ort.env.wasm.numThreads = threads;
  const engine = onnxEngine(ort, { executionProviders: [provider] }, { transport });
  const start = () =>
    probe(engine, provider, `Check that ${glue.href} and ${wasm.href} are there, and come from one release.`);
  if (isUnshared) await startUnshared(ort, wasm, start);
  else
    await start().catch((thrown) =>
      lacksSharedMemory(thrown) ? Promise.reject(thrown) : diagnoseBinary(wasm.href, thrown),
    );
  return engine;
}

/** Whether a start failed for lack of shared memory. ONNX Runtime keeps only the text of what was thrown. */
export const lacksSharedMemory = (thrown: unknown): boolean => reasonOf(thrown).includes('RangeError');
