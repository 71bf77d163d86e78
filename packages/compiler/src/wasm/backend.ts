import type { ShrinkableBuffer } from '@inferloom/graph/model';
import type { Backend, Emitted } from '../backend';
import { checkCost } from '../program/cost';
import type { Program } from '../program/program';
import type { ArtifactInParts, WasmArtifact } from './artifact';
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
  /** See program/cost.ts. */
  copyCost?: number;
  /** The file that the program's weights lie in. `emit` empties it, unless it rejects. */
  expendable?: ShrinkableBuffer;
}

export interface WasmBackend extends Backend<WasmArtifact> {
  emit(program: Program): Promise<Emitted<WasmArtifact> & { parts: ArtifactInParts }>;
}

/** Code that only loads artifacts imports `run/load.ts` instead, and so leaves the compiler out. */
export function wasmBackend({ target, threads, startPool, copyCost, expendable }: WasmOptions): WasmBackend {
  return {
    async emit(program) {
      checkCost(program.work, threads, copyCost);
      const [executable, instance] = await emit(program, target, threads > 1, expendable);
      const slice = (start: number, end: number) => new Uint8Array(instance.memory.buffer).slice(start, end);
      return {
        load: () => openSession(executable, startPool(instance, executable)),
        toArtifact: () => ({ ...executable, weights: slice(0, executable.free) }),
        parts: { executable, weights: { length: executable.free, slice } },
      };
    },
    load: (artifact) => load(artifact, startPool),
  };
}
