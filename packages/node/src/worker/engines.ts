import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { candidateMaker, ON_WASM } from '@inferloom/engines/candidates';
import type { Backend, Candidate, StartedEngine } from '@inferloom/engines/choose';
import type { Engine } from '@inferloom/engines/engine';
import type { Guard } from '@inferloom/engines/onnx/engine';
import { startOnnxWeb } from '@inferloom/engines/onnx/web';
import { chooseThreads, MOST_WASM_THREADS, ON_GPU, TFJS_THREADS } from '@inferloom/engines/threads';
import { requireAdapter } from '@inferloom/engines/webgpu';
import type { Platform } from '@inferloom/runtime/service/platform';
import { checkedEngine } from '@inferloom/vision/gpu/checked-engine';
import { usableCores } from '../cores';
import { findProviders, type Machine, thisMachine } from './gpus';
import { importPeer, startNative } from './native';
import { safeguarded } from './safeguards';

const ON_REAL_GPU = 'There is a GPU, and it works.';

const asset = (name: string): URL => new URL(`../assets/${name}`, import.meta.url);

async function startWasm(asked: number | undefined): Promise<StartedEngine> {
  const threads = chooseThreads(asked, usableCores(), MOST_WASM_THREADS);
  const build = { ort: await import('onnxruntime-web'), glue: asset('ort-wasm-glue.js'), wasm: asset('ort-wasm.wasm') };
  return {
    ...threads,
    engine: safeguarded(await startOnnxWeb(build, 'wasm', threads.threads)),
  };
}

async function startTfjs(backend: 'wasm' | 'webgpu', guard: Guard, allowSoftware = false): Promise<StartedEngine> {
  if (backend === 'webgpu') {
    const dawn = await guard(() =>
      importPeer<{ create(flags: string[]): GPU; globals: object }>('webgpu', 'TensorFlow.js on WebGPU'),
    );
    const gpu = await guard(async () => dawn.create([]));
    await guard(() => requireAdapter(gpu, { allowSoftware }));
    // TensorFlow.js looks for WebGPU where a browser keeps it. These globals are this thread's alone.
    Object.assign(globalThis, dawn.globals);
    Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });
  }
  const tfjs = await import('@inferloom/engines/tfjs/engine');
  const engine = await tfjs.startTfjs(
    backend,
    fileURLToPath(asset('tfjs.wasm')),
    backend === 'webgpu' ? guard : undefined,
  );
  if (backend === 'wasm') return { ...TFJS_THREADS, engine: engine as Engine };
  return { ...ON_GPU, engine: checkedEngine(engine as Engine, guard) };
}

async function startCompiler(asked: number | undefined): Promise<StartedEngine> {
  const threads = chooseThreads(asked, usableCores(), MOST_WASM_THREADS);
  const startHelper = (): Worker => new Worker(new URL('./helper-thread.js', import.meta.url));
  const { compiledEngine } = await import('@inferloom/engines/compiled/engine');
  return { ...threads, engine: compiledEngine({ ...threads, startHelper }) };
}

export function nodeCandidates(guard: Guard, machine: Machine = thisMachine): Platform['candidates'] {
  const offer = candidateMaker();
  return (format, { backend: asked, threads, compile }) => {
    const gpus = asked === 'auto' ? findProviders(machine) : [];
    if (format === 'tfjs') {
      const tfjs = (backend: 'wasm' | 'webgpu', reason: string): Candidate =>
        offer('tfjs', backend, asked, reason, () => startTfjs(backend, guard, backend === asked));
      const onWasm = tfjs('wasm', 'TensorFlow.js has no native backend.');
      if (asked === 'webgpu') return [tfjs(asked, ON_REAL_GPU)];
      return gpus.includes('webgpu') ? [tfjs('webgpu', ON_REAL_GPU), onWasm] : [onWasm];
    }
    const native = (provider: Backend, reason: string): Candidate =>
      offer('onnxruntime-node', provider, asked, reason, () =>
        startNative(provider, { threads, isNamed: provider === asked }, guard, machine),
      );
    return [
      // On Windows, trying DirectML is the only way to learn whether there is a GPU.
      ...gpus.map((provider) => ({ ...native(provider, ON_REAL_GPU), isExpected: provider !== 'dml' })),
      native(
        asked === 'auto' || asked === 'wasm' ? 'cpu' : asked,
        `${gpus.length > 0 ? 'So it' : 'No GPU was found, so it'} runs on the CPU.`,
      ),
      ...(compile ? [offer('compiled', 'wasm', asked, ON_WASM, () => startCompiler(threads))] : []),
      offer('onnxruntime-web', 'wasm', asked, ON_WASM, () => startWasm(threads)),
    ].filter(({ backend }) => asked === 'auto' || backend === asked);
  };
}
