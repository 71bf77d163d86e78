import { decodeGraph } from '../../formats/src/onnx/graph';
import { lower } from '../src/schedule/lower/lower';
import { mapsUnder } from '../src/schedule/lower/tail';
import { PAGE_BYTES } from '../src/wasm/assembler/module';
import { compile } from '../src/wasm/emit/emit';
import { execute } from '../src/wasm/run/job';
import { openSession } from '../src/wasm/run/session';

/** Bytes that make NaN, which shows through a zero weight, and 5e36, which wins a maximum. */
const POISONS = [0xff, 0x7c];

/**
 * The compiler, but before each run it fills all memory past the weights with poison, of the kind that `poison` picks. One thread
 * does all the tasks of a plan that was cut for several.
 */
export const poisonedEngine = (target, threads = 1, poison = 0) => ({
  async open(program) {
    const { layers, ...network } = lower(decodeGraph(program), program);
    const compiled = await compile(layers, mapsUnder([...network.outputs.values()]), target, false);
    const { memory, free } = compiled;
    function run({ plan, input }) {
      memory.grow(Math.max(0, Math.ceil((plan.end - memory.buffer.byteLength) / PAGE_BYTES)));
      new Uint8Array(memory.buffer).fill(POISONS[poison % POISONS.length], free);
      return execute(compiled, plan, input);
    }
    return openSession(compiled, network, program, { threads, hands: () => 1, run, dispose() {} });
  },
});
