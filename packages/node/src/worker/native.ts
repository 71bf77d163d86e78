import { failure, reasonOf } from '@inferloom/core';
import type { StartedEngine } from '@inferloom/engines/choose';
import { type Guard, type OnnxRuntime, onnxEngine } from '@inferloom/engines/onnx/engine';
import { probe } from '@inferloom/engines/onnx/probe';
import type { Backend } from '@inferloom/engines/opened';
import { chooseThreads, ON_GPU } from '@inferloom/engines/threads';
import { expandPrelu } from '@inferloom/graph/passes/expand-prelu';
import { usableCores } from '../cores';
import { batchingHeads } from './batched-head';
import { CUDA_NEEDS, checkCuda, withLoaderError } from './cuda';
import { hasVulkanDriver, isGpuInUse, type Machine } from './gpus';
import { reusingPlanes } from './planes';
import { safeguarded } from './safeguards';

const MAX_THREADS = 8;

export const NEEDS: Partial<Record<Backend, string>> = {
  cuda: CUDA_NEEDS,
  tensorrt: `TensorRT 10, with ${CUDA_NEEDS}`,
  dml: 'Windows, and a GPU with DirectX 12',
  coreml: 'macOS on Apple silicon',
  webgpu: 'a GPU and, on Linux, its Vulkan driver (for AMD and Intel: "apt install libvulkan1 mesa-vulkan-drivers")',
};

export async function importPeer<T>(name: string, purpose: string): Promise<T> {
  try {
    return await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
  } catch (thrown) {
    const isAbsent = (thrown as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND';
    const reason = isAbsent ? `${name} is not installed.` : `${name} did not load: ${reasonOf(thrown)}`;
    throw failure('backend-unavailable', reason, `For ${purpose}, run "npm install ${name}".`, thrown);
  }
}

interface NativeRequest {
  threads: number | undefined;
  /** The user asked for this provider by name. Otherwise a software adapter is refused. */
  isNamed: boolean;
}

/** Starts onnxruntime-node on one provider. */
export async function startNative(
  provider: Backend,
  { threads: asked, isNamed }: NativeRequest,
  guard: Guard,
  machine: Machine,
): Promise<StartedEngine> {
  const ort = await guard(() => importPeer<OnnxRuntime>('onnxruntime-node', 'native speed'));
  if (provider === 'cuda' || provider === 'tensorrt') checkCuda(machine);
  const remedy = `It needs ${NEEDS[provider] ?? 'a whole onnxruntime-node'}.${isNamed ? ' Or choose "auto".' : ''}`;
  if (provider === 'webgpu' && machine.platform === 'linux' && !hasVulkanDriver(machine))
    throw failure('backend-unavailable', 'WebGPU has no driver here.', remedy);
  const threads = provider === 'cpu' ? chooseThreads(asked, usableCores(), MAX_THREADS) : ON_GPU;
  // Each session has a pool of its own, and one that spun after its run would slow the next model.
  const extra = { session: { force_spinning_stop: '1' } };
  const options = { executionProviders: [provider], intraOpNumThreads: threads.threads, extra };
  const engine = onnxEngine(ort, options, { guard });
  await probe(engine, provider, remedy, () => {
    if (provider === 'webgpu' && !isNamed && !isGpuInUse(machine)) throw new Error('Its adapter is a software one.');
  }).catch((thrown) => Promise.reject(withLoaderError(thrown)));
  const isBlocked = provider === 'cpu' && machine.arch === 'x64';
  const open: typeof engine.open = (model, needs) =>
    engine.open(isBlocked ? { ...model, graph: expandPrelu(model.graph) } : model, needs);
  const safe = reusingPlanes(safeguarded({ open }));
  return { ...threads, engine: provider === 'cpu' ? batchingHeads(safe) : safe };
}
