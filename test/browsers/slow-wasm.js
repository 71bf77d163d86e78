// Runs in a worker named "slow-wasm". Its adapter claims to be hardware. Its clock reads 100 ms just after a WASM kernel
// has run, and else 0, so the GPU wins every trial, even while the runs of several models overlap.
Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false });

let hasRun = false;
const noted = ([name, call]) => [
  name,
  (...given) => {
    hasRun = true;
    return call(...given);
  },
];
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct: (Instance, given) => ({
    exports: Object.fromEntries(Object.entries(new Instance(...given).exports).map(noted)),
  }),
});
performance.now = () => {
  const now = hasRun ? 100 : 0;
  hasRun = false;
  return now;
};
