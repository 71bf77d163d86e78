import { failure } from '@inferloom/core';
import { GpuContext } from './context';

/** A workgroup of ours has this many threads, and its reductions need whole subgroups. */
const LARGEST_SUBGROUP = 64;

/** Opens a device with the largest buffers that the adapter has, and with the features that kernels can use. */
export async function openDevice(adapter: GPUAdapter): Promise<GpuContext> {
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const hasSmallSubgroups = (adapter.info?.subgroupMaxSize ?? Infinity) <= LARGEST_SUBGROUP;
  const wanted: GPUFeatureName[] = hasSmallSubgroups ? ['shader-f16', 'subgroups'] : ['shader-f16'];
  const device = await adapter
    .requestDevice({
      requiredFeatures: wanted.filter((feature) => adapter.features.has(feature)),
      requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
    })
    .catch((thrown) => {
      throw failure('backend-unavailable', 'The GPU gave no device.', 'Choose the backend "auto" or "wasm".', thrown);
    });
  return GpuContext.of(device);
}
