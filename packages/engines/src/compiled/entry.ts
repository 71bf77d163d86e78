import type { Threads } from '../opened';
import { type EngineEntry, ON_WASM } from '../table';
import { requireWebAssembly } from '../wasm-support';
import type { CompilerOptions } from './engine';

export const compiledOnWasm = ({ threadsReason, ...options }: Threads & CompilerOptions): EngineEntry => ({
  engine: 'compiled',
  format: 'onnx',
  backend: 'wasm',
  reason: ON_WASM,
  async start() {
    requireWebAssembly();
    const { compiledEngine } = await import(/* @bundled */ './engine');
    return { threads: options.threads, threadsReason, engine: compiledEngine(options) };
  },
});
