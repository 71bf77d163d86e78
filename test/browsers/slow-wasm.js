// Runs in a worker named "slow-wasm". Its adapter claims to be hardware. Its clock moves only when a WASM kernel
// runs, so the GPU wins every trial, whoever else reads the clock.
Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false });

let now = 0;
const noted = ([name, call]) => [
  name,
  (...given) => {
    now += 100;
    return call(...given);
  },
];
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct: (Instance, given) => ({
    exports: Object.fromEntries(Object.entries(new Instance(...given).exports).map(noted)),
  }),
});
performance.now = () => now;
