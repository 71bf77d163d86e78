// Runs in a pipeline's worker. It counts what crosses to and from the GPU, and destroys the device when told to.
const counts = { bytesRead: 0, framesSent: 0, mostBytesWritten: 0, buffersMade: 0, submissions: 0, reads: 0 };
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
watch(GPUAdapter, 'requestDevice', (_, __, device) => devices.push(device));

const channel = new BroadcastChannel('gpu');
channel.onmessage = async ({ data }) => {
  if (data === 'destroy') for (const device of await Promise.all(devices)) device.destroy();
  channel.postMessage({ ...counts });
  for (const name of Object.keys(counts)) counts[name] = 0;
};
