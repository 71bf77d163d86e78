import { LAVAPIPE, SOFTWARE_VULKAN } from '../../../../test/support/vulkan';
import { GpuContext } from '../../../gpu/src/context';
import { openDevice } from '../../../gpu/src/device';
import { loadReference } from '../../src/program/reference';
import { schedule } from '../../src/schedule/schedule';
import { gpuBackend } from '../../src/webgpu/backend';

/** Dawn lives only as long as these do. */
const instances = [];

async function adapterOf(flags) {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  instances.push(create(flags));
  return instances.at(-1).requestAdapter();
}

/** Skips the test unless there is a driver. VK_DRIVER_FILES names another, such as a real GPU's. */
export function needsAdapter(test) {
  const driver = process.env.VK_DRIVER_FILES ?? LAVAPIPE ?? SOFTWARE_VULKAN;
  if (!driver) test.skip('needs a Vulkan driver: see docs/testing.md');
  process.env.VK_DRIVER_FILES = driver;
  return adapterOf([]);
}

/** It has every feature, checks every call and shader, and runs nothing. */
export const nullAdapter = () => adapterOf(['backend=null']);

/** Before each submission, fills the maps with NaN or with 5e36, so that a kernel which reads too much shows. */
function poison({ device }) {
  const [createBindGroup, submit] = [device.createBindGroup.bind(device), device.queue.submit.bind(device.queue)];
  const { destroy } = GPUBuffer.prototype;
  let [maps, count] = [undefined, 0];
  device.createBindGroup = (descriptor) => {
    if (descriptor.entries.length > 3) {
      maps = descriptor.entries[1].resource.buffer;
      maps.destroy = function () {
        if (maps === this) maps = undefined;
        destroy.call(this);
      };
    }
    return createBindGroup(descriptor);
  };
  device.queue.submit = (commands) => {
    if (maps) device.queue.writeBuffer(maps, 0, new Uint8Array(maps.size).fill(count++ % 4 < 2 ? 0xff : 0x7c));
    submit(commands);
  };
}

/** `isPlain` leaves out float16 and subgroups. `limits` are those of a smaller GPU. */
export async function contextFor(test, { isPlain = false, limits = undefined } = {}) {
  const adapter = await needsAdapter(test);
  const device = isPlain || limits ? await adapter.requestDevice() : undefined;
  if (limits) Object.defineProperty(device, 'limits', { value: limits });
  if (device) poison({ device });
  else {
    const requestDevice = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = async (descriptor) => {
      const own = await requestDevice(descriptor);
      poison({ device: own });
      return own;
    };
  }
  const context = device ? GpuContext.of(device) : await openDevice(adapter);
  test.onTestFinished(() => context.device.destroy());
  return context;
}

/** No model is refused for its cost. */
export const gpuEngine = (context, form = undefined) => ({
  open: async (model) =>
    (await gpuBackend(context, loadReference, { form, copyCost: 0 }).emit(await schedule(model))).load(),
});
