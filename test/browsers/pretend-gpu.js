// Runs in a worker named "hardware-gpu WASM_MS GPU_MS". Its adapter claims to be hardware, and its clock gives those times.
const [wasmMs, gpuMs] = self.name.split(' ').slice(1).map(Number);
let [now, usedGpu] = [0, false];

Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false });
const { submit } = GPUQueue.prototype;
GPUQueue.prototype.submit = function (commands) {
  usedGpu = true;
  return submit.call(this, commands);
};
// Engines read the clock too, so it stands still for all but the trial.
performance.now = () => {
  if (!new Error().stack.split('\n')[2].includes('engines-trial')) return now;
  now += usedGpu ? gpuMs : wasmMs;
  usedGpu = false;
  return now;
};
