import type { Engine } from '../engine';
import type { Guard } from '../onnx/engine';
import { type EngineEntry, ON_WASM } from '../table';
import { ON_GPU } from '../threads';
import { requireWebAssembly } from '../wasm-support';

/** `binary` gives the URL, or in Node the path, of tfjs.wasm. */
export const tfjsOnWasm = (binary: () => string): EngineEntry => ({
  engine: 'tfjs',
  format: 'tfjs',
  backend: 'wasm',
  reason: ON_WASM,
  async start() {
    requireWebAssembly();
    const engine = await (await import('./engine')).startTfjs('wasm', binary());
    return { threads: 1, threadsReason: 'TensorFlow.js runs on one thread.', engine: engine as Engine };
  },
});

export interface TfjsGpuHost {
  reason: string;
  /** Makes `navigator.gpu` usable, or rejects. */
  findDevice(): Promise<unknown>;
  guard?: Guard;
  /** Wraps the engine so that an error on the device fails the run that caused it. */
  withErrorChecks(engine: Engine): Promise<Engine> | Engine;
}

/** TensorFlow.js has one backend at a time, so this is not timed against WASM. */
export const tfjsOnGpu = ({ reason, findDevice, guard, withErrorChecks }: TfjsGpuHost): EngineEntry => ({
  engine: 'tfjs',
  format: 'tfjs',
  backend: 'webgpu',
  reason,
  async start() {
    await findDevice();
    const engine = await (await import('./engine')).startTfjs('webgpu', '', guard);
    return { ...ON_GPU, engine: await withErrorChecks(engine as Engine) };
  },
});
