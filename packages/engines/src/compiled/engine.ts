import { schedule } from '@inferloom/compiler/schedule/schedule';
import { wasmBackend } from '@inferloom/compiler/wasm/backend';
import { hasRelaxedSimd, type Target, targetOf } from '@inferloom/compiler/wasm/emit/target';
import { type PoolOptions, threadPools } from '@inferloom/compiler/wasm/run/pool';
import type { GraphModel } from '@inferloom/graph/model';
import type { ThreadedSession } from '../choose';
import type { Engine } from '../engine';
import { UNSHARED } from '../threads';

export interface CompilerOptions extends PoolOptions {
  /** The instructions to use. By default, relaxed SIMD where the runtime has it. */
  target?: Target;
}

/** Compiles graphs to WASM SIMD. `open` rejects, with the reason, one that it does not cover. */
export function compiledEngine(options: CompilerOptions): Engine<GraphModel> {
  const { threads, target = targetOf(hasRelaxedSimd()) } = options;
  const startPool = threadPools(options);
  return {
    async open(model): Promise<ThreadedSession> {
      const program = await schedule(model);
      const openOn = async (count: number) =>
        (await wasmBackend({ target, threads: count, startPool }).emit(program)).load();
      return openOn(threads).catch(async (thrown) => {
        // There was no address space for a shared memory.
        if (threads === 1 || !(thrown instanceof RangeError)) throw thrown;
        return Object.assign(await openOn(1), { threads: UNSHARED });
      });
    },
  };
}
