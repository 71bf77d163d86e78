// Runs in a pipeline's worker. It counts what crosses to and from the GPU, and destroys the device or fills its memory when told to.
const counts = {
  bytesRead: 0,
  framesSent: 0,
  mostBytesWritten: 0,
  buffersMade: 0,
  objectsMade: 0,
  submissions: 0,
  reads: 0,
};
const devices = [];

function watch({ prototype }, method, note) {
  const original = prototype[method];
  prototype[method] = function (...given) {
    const result = original.apply(this, given);
    note(this, given, result);
    return result;
  };
}

watch(GPUBuffer, 'mapAsync', (buffer, [mode, offset = 0, size = buffer.size - offset]) => {
  if (mode !== GPUMapMode.READ) return;
  counts.bytesRead += size;
  counts.reads++;
});
watch(GPUQueue, 'copyExternalImageToTexture', () => counts.framesSent++);
watch(GPUQueue, 'writeBuffer', (_, [, , data, , size]) => {
  // The made-up input that a graph is captured on.
  if (data instanceof Float32Array && String(data.subarray(0, 4)) === '0,37,74,10') return;
  counts.mostBytesWritten = Math.max(counts.mostBytesWritten, size ?? data.byteLength);
});
watch(GPUQueue, 'submit', () => counts.submissions++);
watch(GPUDevice, 'createBuffer', () => counts.buffersMade++);
for (const kind of ['BindGroup', 'ShaderModule', 'ComputePipeline', 'ComputePipelineAsync', 'Texture'])
  watch(GPUDevice, `create${kind}`, () => counts.objectsMade++);
watch(GPUAdapter, 'requestDevice', (_, __, device) => devices.push(device));

// While memory is short, a buffer of 64 kB or more is asked for at a size that no device has, and so is really refused.
let isShort = false;
const { createBuffer } = GPUDevice.prototype;
GPUDevice.prototype.createBuffer = function (wanted) {
  if (!isShort || wanted.size < 2 ** 16 || !(wanted.usage & GPUBufferUsage.STORAGE))
    return createBuffer.call(this, wanted);
  const buffer = createBuffer.call(this, { ...wanted, size: 2 ** 40, mappedAtCreation: false });
  if (wanted.mappedAtCreation) buffer.getMappedRange = () => new ArrayBuffer(wanted.size);
  return Object.defineProperty(buffer, 'size', { value: wanted.size });
};
export function runShort() {
  isShort = true;
}

// While it is stalled, a read of 32 bytes does not come back.
let stall;
const { mapAsync } = GPUBuffer.prototype;
GPUBuffer.prototype.mapAsync = async function (mode, offset, size) {
  await mapAsync.call(this, mode, offset, size);
  if (size === 32) await stall?.promise;
};

const channel = new BroadcastChannel('gpu');
channel.onmessage = async ({ data }) => {
  if (data === 'destroy') for (const device of await Promise.all(devices)) device.destroy();
  if (data === 'stall') stall = Promise.withResolvers();
  if (data === 'resume') stall.resolve();
  if (data === 'run short') runShort();
  channel.postMessage({ ...counts });
  for (const name of Object.keys(counts)) counts[name] = 0;
};
