import { create, globals } from 'webgpu';

/** Dawn hides float16 on NVIDIA's Vulkan driver. Pages get it from the same cards on Windows. */
const FLAGS = ['backend=vulkan', 'enable-dawn-features=vulkan_enable_f16_on_nvidia'];

// Dawn lives only as long as this does.
let gpu: GPU | undefined;

/** Dawn's binding refuses shared memory, which is what ONNX Runtime uploads from. So that is copied first. */
function acceptSharedMemory({ prototype }: typeof GPUQueue): void {
  const { writeBuffer } = prototype;
  let copy = new Uint8Array(0);
  prototype.writeBuffer = function (buffer, offset, data, ...range) {
    if (!(data instanceof Uint8Array && data.buffer instanceof SharedArrayBuffer))
      return writeBuffer.call(this, buffer, offset, data, ...range);
    if (copy.length < data.length) copy = new Uint8Array(data.length);
    copy.set(data);
    return writeBuffer.call(this, buffer, offset, copy.subarray(0, data.length), ...range);
  };
}

/** Starts Dawn in this thread, and sets WebGPU's globals. */
export function startDawn(): GPU {
  if (gpu) return gpu;
  Object.assign(globalThis, globals);
  acceptSharedMemory(GPUQueue);
  gpu = create(FLAGS);
  return gpu;
}

/** The adapter that ONNX Runtime takes. */
export async function requestAdapter(): Promise<GPUAdapter> {
  const adapter = await startDawn().requestAdapter({ powerPreference: 'high-performance' });
  if (adapter) return adapter;
  throw new Error("There is no Vulkan adapter. Install the GPU's driver, or name its manifest in VK_DRIVER_FILES.");
}
