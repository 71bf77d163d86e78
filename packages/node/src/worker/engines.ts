import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { type Engine, failure, reasonOf } from '@inferloom/core';
import { candidateMaker, ON_WASM } from '@inferloom/engines/candidates';
import type { Backend, StartedEngine } from '@inferloom/engines/choose';
import { type Guard, type OnnxRuntime, onnxEngine } from '@inferloom/engines/onnx/engine';
import { probe } from '@inferloom/engines/onnx/probe';
import { startOnnxWeb } from '@inferloom/engines/onnx/web';
import { chooseThreads, MOST_WASM_THREADS, ON_GPU, TFJS_THREADS } from '@inferloom/engines/threads';
import { requireAdapter } from '@inferloom/engines/webgpu';
import type { Platform } from '@inferloom/runtime/service/platform';

const MOST_NATIVE_THREADS = 8;

const asset = (name: string): URL => new URL(`../assets/${name}`, import.meta.url);

async function importPeer<T>(name: string, purpose: string): Promise<T> {
  try {
    return await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
  } catch (thrown) {
    const isAbsent = (thrown as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND';
    const reason = isAbsent ? `${name} is not installed.` : `${name} did not load: ${reasonOf(thrown)}`;
    throw failure('backend-unavailable', reason, `For ${purpose}, run "npm install ${name}".`, thrown);
  }
}

async function startNative(provider: Backend, asked: number | undefined, guard: Guard): Promise<StartedEngine> {
  const ort = await guard(() => importPeer<OnnxRuntime>('onnxruntime-node', 'native speed'));
  const threads = provider === 'cpu' ? chooseThreads(asked, availableParallelism(), MOST_NATIVE_THREADS) : ON_GPU;
  // Each session has a pool of its own, and one that spun after its run would slow the next model.
  const extra = { session: { force_spinning_stop: '1' } };
  const engine = onnxEngine(
    ort,
    { executionProviders: [provider], intraOpNumThreads: threads.threads, extra },
    { guard },
  );
  await probe(
    engine,
    provider,
    `Check that this machine has ${provider}, and onnxruntime-node its provider; or choose "auto".`,
  );
  return { ...threads, engine };
}

async function startWasm(asked: number | undefined): Promise<StartedEngine> {
  const threads = chooseThreads(asked, availableParallelism(), MOST_WASM_THREADS);
  const build = { ort: await import('onnxruntime-web'), glue: asset('ort-wasm-glue.js'), wasm: asset('ort-wasm.wasm') };
  return {
    ...threads,
    engine: await startOnnxWeb(build, 'wasm', threads.threads),
  };
}

async function startTfjs(backend: 'wasm' | 'webgpu', guard: Guard): Promise<StartedEngine> {
  if (backend === 'webgpu') {
    const dawn = await guard(() =>
      importPeer<{ create(flags: string[]): GPU; globals: object }>('webgpu', 'TensorFlow.js on WebGPU'),
    );
    const gpu = dawn.create([]);
    await guard(() => requireAdapter(gpu, { allowSoftware: true }));
    // TensorFlow.js looks for WebGPU where a browser keeps it. These globals are this thread's alone.
    Object.assign(globalThis, dawn.globals);
    Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });
  }
  const tfjs = await import('@inferloom/engines/tfjs/engine');
  const engine = await tfjs.startTfjs(backend, fileURLToPath(asset('tfjs.wasm')));
  return { ...(backend === 'wasm' ? TFJS_THREADS : ON_GPU), engine: engine as Engine };
}

async function startCompiler(asked: number | undefined): Promise<StartedEngine> {
  const threads = chooseThreads(asked, availableParallelism(), MOST_WASM_THREADS);
  const startHelper = (): Worker => new Worker(new URL('./helper-thread.js', import.meta.url));
  const { compiledEngine } = await import('@inferloom/engines/compiled/engine');
  return { ...threads, engine: compiledEngine({ ...threads, startHelper }) };
}

export function nodeCandidates(guard: Guard): Platform['candidates'] {
  const offer = candidateMaker();
  return (format, { backend: asked, threads, compile }) => {
    if (format === 'tfjs') {
      const backend = asked === 'webgpu' ? asked : 'wasm';
      return [offer('tfjs', backend, asked, 'TensorFlow.js has no native backend.', () => startTfjs(backend, guard))];
    }
    const provider = asked === 'auto' || asked === 'wasm' ? 'cpu' : asked;
    return [
      offer('onnxruntime-node', provider, asked, 'onnxruntime-node is installed.', () =>
        startNative(provider, threads, guard),
      ),
      ...(compile ? [offer('compiled', 'wasm', asked, ON_WASM, () => startCompiler(threads))] : []),
      offer('onnxruntime-web', 'wasm', asked, ON_WASM, () => startWasm(threads)),
    ].filter(({ backend }) => asked === 'auto' || backend === asked);
  };
}
