import type { Engine } from '@inferloom/core';
import { type GpuTransport, type OnnxRuntime, onnxEngine } from './engine';
import { probe } from './probe';

/** One build of onnxruntime-web. Its parts must come from the same release. */
export interface OnnxWebBuild {
  ort: OnnxRuntime;
  /** Threads run this script, so it must stay a file of its own. */
  glue: URL;
  wasm: URL;
}

export async function startOnnxWeb(
  { ort, glue, wasm }: OnnxWebBuild,
  provider: 'wasm' | 'webgpu',
  threads: number,
  transport?: GpuTransport,
): Promise<Engine> {
  ort.env.wasm.wasmPaths = { mjs: glue.href, wasm: wasm.href };
  ort.env.wasm.numThreads = threads;
  const engine = onnxEngine(ort, { executionProviders: [provider] }, { transport });
  await probe(engine, provider, `Check that ${wasm.href} is there, and that a page's CSP allows 'wasm-unsafe-eval'.`);
  return engine;
}
