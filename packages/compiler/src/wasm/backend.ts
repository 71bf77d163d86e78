import type { Backend } from '../backend';
import type { WasmArtifact } from './artifact';
import { COPY_COST, checkCost } from './emit/cost';
import { emit } from './emit/emit';
import type { Target } from './emit/target';
import { load } from './run/load';
import type { StartPool } from './run/pool';
import { openSession } from './run/session';

export interface WasmOptions {
  target: Target;
  /** The threads that share each layer's work. More than one needs shared memory. */
  threads: number;
  startPool: StartPool;
  /** See emit/cost.ts. */
  copyCost?: number;
}

/** Code that only loads artifacts imports `run/load.ts` instead, and so leaves the compiler out. */
export function wasmBackend({ target, threads, startPool, copyCost = COPY_COST }: WasmOptions): Backend<WasmArtifact> {
  return {
    async emit(program) {
      checkCost(program.work, threads, copyCost);
      const [executable, instance] = await emit(program, target, threads > 1);
      return {
        load: () => openSession(executable, startPool(instance, executable)),
        toArtifact: () => ({
          ...executable,
          weights: new Uint8Array(instance.memory.buffer, 0, executable.free).slice(),
        }),
      };
    },
    load: (artifact) => load(artifact, startPool),
  };
}
