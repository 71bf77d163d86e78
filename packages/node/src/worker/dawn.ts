// WebGPU in Node, through the `webgpu` package, which is Chromium's Dawn.

import type { Backend } from '@inferloom/compiler/backend';
import { loadReference } from '@inferloom/compiler/program/reference';
import { failure, type Session } from '@inferloom/core';
import type { Guard } from '@inferloom/engines/onnx/engine';
import { requireAdapter } from '@inferloom/engines/webgpu';
import { hasVulkanDriver, type Machine } from './gpus';
import { importPeer, NEEDS } from './native';

/** Puts WebGPU where a browser keeps it. These globals belong to this thread alone. */
async function install(guard: Guard, machine: Machine): Promise<GPU> {
  // Without a driver, Dawn would fail noisily.
  if (machine.platform === 'linux' && !hasVulkanDriver(machine))
    throw failure('backend-unavailable', 'WebGPU has no driver here.', `It needs ${NEEDS.webgpu}.`);
  const dawn = await guard(() => importPeer<{ create(flags: string[]): GPU; globals: object }>('webgpu', 'WebGPU'));
  const gpu = await guard(async () => dawn.create([]));
  Object.assign(globalThis, dawn.globals);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });
  return gpu;
}

/** Gives a function that finds an adapter. Dawn starts at its first call. */
export function adapterFinder(guard: Guard, machine: Machine): (allowSoftware: boolean) => Promise<GPUAdapter> {
  let installed: Promise<GPU> | undefined;
  return async (allowSoftware) => {
    installed ??= install(guard, machine);
    const gpu = await installed;
    return guard(() => requireAdapter(gpu, { allowSoftware }));
  };
}

/** The compiler's back end. Its thread is not ended while Dawn works for it. */
export async function startGpuBackend(adapter: GPUAdapter, guard: Guard): Promise<Pick<Backend<unknown>, 'emit'>> {
  const [{ gpuBackend }, { openDevice }] = await Promise.all([
    import('@inferloom/compiler/webgpu/backend'),
    import('@inferloom/gpu/device'),
  ]);
  const backend = gpuBackend(await guard(() => openDevice(adapter)), loadReference);
  const guarded = (session: Session): Session => ({
    ...session,
    run: (...given) => guard(() => session.run(...given)),
    dispose: () => guard(session.dispose),
  });
  return {
    async emit(program) {
      const emitted = await backend.emit(program);
      return { ...emitted, load: async () => guarded(await guard(emitted.load)) };
    },
  };
}
