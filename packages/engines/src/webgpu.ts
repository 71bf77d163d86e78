import { failure } from '@inferloom/core';

/** Rejects unless there is an adapter. One that the CPU emulates is hundreds of times slower than WASM. */
export async function requireAdapter(
  gpu: GPU | undefined,
  { allowSoftware }: { allowSoftware: boolean },
): Promise<GPUAdapter> {
  const refuse = (reason: string): never => {
    throw failure('backend-unavailable', reason, 'Choose the backend "auto" or "wasm".');
  };
  if (!gpu) return refuse('This browser has no WebGPU, or the page is not a secure context.');
  const adapter =
    (await gpu.requestAdapter({ powerPreference: 'high-performance' })) ?? refuse('There is no WebGPU adapter.');
  // Older browsers have the flag on the adapter itself.
  const isSoftware = adapter.info?.isFallbackAdapter ?? (adapter as { isFallbackAdapter?: boolean }).isFallbackAdapter;
  if (isSoftware && !allowSoftware) refuse('The only WebGPU adapter is a software one.');
  return adapter;
}
