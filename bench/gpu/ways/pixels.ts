import { type Image, RunResources, toMemory } from '../../../packages/core/src';
import { GpuContext } from '../../../packages/gpu/src/context';
import { GpuImages } from '../../../packages/vision/src/gpu/images';
import { requestAdapter } from '../dawn';
import { type Runner, timed } from './runner';

/** A pixel function. It runs its WGSL twin when the picture is on the GPU. */
export type Kernel = (image: Image) => Image;

export async function onCpu(kernel: Kernel): Promise<Runner> {
  return (frame) => () => timed(async () => ({ pixels: kernel(frame).data }));
}

/** The time runs from a frame that is on the GPU to a result that has been read back. */
export async function onGpu(kernel: Kernel): Promise<Runner> {
  const context = GpuContext.of(await (await requestAdapter()).requestDevice());
  return (frame) => async () => {
    const resources = new RunResources();
    const resident = new GpuImages(context, resources).write(frame) as Image;
    await context.device.queue.onSubmittedWorkDone();
    return timed(async () => {
      const result = kernel(resident);
      await toMemory(result);
      return { pixels: result.data };
    }).finally(() => resources.release());
  };
}
