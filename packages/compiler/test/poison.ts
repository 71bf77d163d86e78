import { schedule } from '../src/schedule/schedule';
import { wasmBackend } from '../src/wasm/backend';
import { PAGE_BYTES } from '../src/wasm/memory';
import { execute } from '../src/wasm/run/job';

/** Bytes that make NaN, which shows through a zero weight, and 5e36, which wins a maximum. */
const POISONS = [0xff, 0x7c];

/**
 * The compiler, but before each segment it fills all memory past the weights with poison, of the kind that `poison` picks.
 * One thread does all the tasks of a plan that was cut for several. No model is refused for its cost.
 */
export function poisonedEngine(target, threads = 1, poison = 0) {
  function startPool(instance, { free }) {
    const { memory } = instance;
    function run({ plan, inputs }) {
      memory.grow(Math.max(0, Math.ceil((plan.end - memory.buffer.byteLength) / PAGE_BYTES)));
      new Uint8Array(memory.buffer).fill(POISONS[poison % POISONS.length], free);
      return execute(instance, plan, inputs);
    }
    return { threads, workersFor: () => 1, run, dispose() {} };
  }
  const backend = wasmBackend({ target, threads: 1, startPool, copyCost: 0 });
  return { open: async (model) => (await backend.emit(await schedule(model))).load() };
}
