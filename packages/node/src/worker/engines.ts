import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { enableRelaxedSimd } from '@inferloom/compiler/node/relaxed-simd';
import { checkedEngine } from '@inferloom/engines/checked-engine';
import type { StartedEngine } from '@inferloom/engines/choose';
import { compiledOnWasm } from '@inferloom/engines/compiled/entry';
import { compiledOnGpu } from '@inferloom/engines/compiled/gpu-entry';
import type { Engine } from '@inferloom/engines/engine';
import type { Guard } from '@inferloom/engines/onnx/engine';
import { startOnnxWeb } from '@inferloom/engines/onnx/web';
import type { Backend, Threads } from '@inferloom/engines/opened';
import { type Candidates, candidatesFrom, type EngineEntry, ONNX_WEB } from '@inferloom/engines/table';
import { tfjsOnGpu, tfjsOnWasm } from '@inferloom/engines/tfjs/entry';
import { chooseThreads, MOST_WASM_THREADS } from '@inferloom/engines/threads';
import { usableCores } from '../cores';
import { adapterFinder, startGpuBackend } from './dawn';
import { findProviders, isForWebGpu, type Machine, thisMachine } from './gpus';
import { startNative } from './native';
import { compilerMayWin, race } from './race';
import { keepingClientsApart, safeguarded } from './safeguards';

const HAS_GPU = 'There is a GPU, and it works.';

const asset = (name: string): URL => new URL(`../assets/${name}`, import.meta.url);
const startHelper = (): Worker => new Worker(new URL('./helper-thread.js', import.meta.url));

async function startOnnxOnWasm(threads: Threads): Promise<StartedEngine> {
  const build = { ort: await import('onnxruntime-web'), glue: asset('ort-wasm-glue.js'), wasm: asset('ort-wasm.wasm') };
  return { ...threads, engine: safeguarded(await startOnnxWeb(build, 'wasm', threads.threads)) };
}

const forClients = (entry: EngineEntry): EngineEntry => ({
  ...entry,
  async start() {
    const started = await entry.start();
    return { ...started, engine: keepingClientsApart(started.engine) as Engine };
  },
});

/** Node's table of engines, best first. */
export function nodeCandidates(guard: Guard, machine: Machine = thisMachine): Candidates {
  const findAdapter = adapterFinder(guard, machine);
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
    const compiled = forClients(compiledOnWasm({ ...wasmThreads, startHelper }));
    const findDevice = () => findAdapter(wantsWebGpu);
    const startBackend = async () => startGpuBackend(await findDevice(), guard);
    // On Windows, trying DirectML is the only way to learn whether there is a GPU.
    const providers = gpus.map((provider) => ({ ...native(provider, HAS_GPU), isExpected: provider !== 'dml' }));
    const reconsider: EngineEntry['reconsider'] = async (opened, model, openCompiled, needs) =>
      backend === 'auto' && compile && 'graph' in model && compilerMayWin(model, machine)
        ? race(opened, openCompiled, needs)
        : opened;
    return [
      ...providers.filter((each) => each.backend === 'cuda'),
      compile &&
        (wantsWebGpu || isForWebGpu(gpus, machine)) &&
        forClients(compiledOnGpu({ reason: HAS_GPU, findDevice, startBackend, takesRanges: false })),
      ...providers.filter((each) => each.backend !== 'cuda'),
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
          findDevice,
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
