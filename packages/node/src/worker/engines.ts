import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import type { Backend, StartedEngine, Threads } from '@inferloom/engines/choose';
import { compiledOnWasm } from '@inferloom/engines/compiled/entry';
import type { Guard } from '@inferloom/engines/onnx/engine';
import { startOnnxWeb } from '@inferloom/engines/onnx/web';
import { type Candidates, candidatesFrom, type EngineEntry, ONNX_WEB } from '@inferloom/engines/table';
import { tfjsOnGpu, tfjsOnWasm } from '@inferloom/engines/tfjs/entry';
import { chooseThreads, MOST_WASM_THREADS } from '@inferloom/engines/threads';
import { requireAdapter } from '@inferloom/engines/webgpu';
import { checkedEngine } from '@inferloom/vision/gpu/checked-engine';
import { usableCores } from '../cores';
import { findProviders, type Machine, thisMachine } from './gpus';
import { importPeer, startNative } from './native';
import { compilerMayWin, race } from './race';
import { enableRelaxedSimd } from './relaxed-simd';
import { safeguarded } from './safeguards';

const HAS_GPU = 'There is a GPU, and it works.';

const asset = (name: string): URL => new URL(`../assets/${name}`, import.meta.url);
const startHelper = (): Worker => new Worker(new URL('./helper-thread.js', import.meta.url));

async function startOnnxOnWasm(threads: Threads): Promise<StartedEngine> {
  const build = { ort: await import('onnxruntime-web'), glue: asset('ort-wasm-glue.js'), wasm: asset('ort-wasm.wasm') };
  return { ...threads, engine: safeguarded(await startOnnxWeb(build, 'wasm', threads.threads)) };
}

/** Puts WebGPU where a browser keeps it, for TensorFlow.js. These globals belong to this thread alone. */
async function installDawn(guard: Guard, allowSoftware: boolean): Promise<void> {
  const dawn = await guard(() =>
    importPeer<{ create(flags: string[]): GPU; globals: object }>('webgpu', 'TensorFlow.js on WebGPU'),
  );
  const gpu = await guard(async () => dawn.create([]));
  await guard(() => requireAdapter(gpu, { allowSoftware }));
  Object.assign(globalThis, dawn.globals);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });
}

/** Node's table of engines, best first. */
export function nodeCandidates(guard: Guard, machine: Machine = thisMachine): Candidates {
  return candidatesFrom(({ backend, threads, compile }) => {
    const gpus = backend === 'auto' ? findProviders(machine) : [];
    const wasmThreads = chooseThreads(threads, usableCores(), MOST_WASM_THREADS);
    const wantsWebGpu = backend === 'webgpu';
    const native = (provider: Backend, reason: string): EngineEntry => ({
      engine: 'onnxruntime-node',
      format: 'onnx',
      backend: provider,
      reason,
      start: () => startNative(provider, { threads, isNamed: provider === backend }, guard, machine),
    });
    const compiled = compiledOnWasm({ ...wasmThreads, startHelper });
    const reconsider: EngineEntry['reconsider'] = async (opened, model, openCompiled, needs) =>
      backend === 'auto' && compile && 'graph' in model && compilerMayWin(model, machine)
        ? race(opened, openCompiled, needs)
        : opened;
    return [
      // On Windows, trying DirectML is the only way to learn whether there is a GPU.
      ...gpus.map((provider) => ({ ...native(provider, HAS_GPU), isExpected: provider !== 'dml' })),
      {
        ...native(
          backend === 'auto' || backend === 'wasm' ? 'cpu' : backend,
          `${gpus.length > 0 ? 'So it' : 'No GPU was found, so it'} runs on the CPU.`,
        ),
        reconsider,
      },
      compile && {
        ...compiled,
        start() {
          enableRelaxedSimd();
          return compiled.start();
        },
      },
      { ...ONNX_WEB, start: () => startOnnxOnWasm(wasmThreads) },
      (wantsWebGpu || gpus.includes('webgpu')) &&
        tfjsOnGpu({
          reason: HAS_GPU,
          guard,
          findDevice: () => installDawn(guard, wantsWebGpu),
          withErrorChecks: (engine) => checkedEngine(engine, guard),
        }),
      {
        ...tfjsOnWasm(() => fileURLToPath(asset('tfjs.wasm'))),
        reason: 'TensorFlow.js has no native backend.',
        ignoresBackend: !wantsWebGpu,
      },
    ];
  });
}
