import { refuse } from '@inferloom/compiler/errors';
import { lower } from '@inferloom/compiler/schedule/lower/lower';
import { mapsUnder } from '@inferloom/compiler/schedule/lower/tail';
import { compile } from '@inferloom/compiler/wasm/emit/emit';
import { hasRelaxedSimd, type Target, targetOf } from '@inferloom/compiler/wasm/emit/target';
import type { Helper } from '@inferloom/compiler/wasm/run/helper';
import { threadCrew, workerCrew } from '@inferloom/compiler/wasm/run/pool';
import { openSession } from '@inferloom/compiler/wasm/run/session';
import type { Engine, OnnxProgram, Session } from '@inferloom/core';
import { decodeGraph } from '@inferloom/formats/onnx/graph';
import type { ThreadedSession } from '../choose';
import { UNSHARED } from '../threads';

export interface CompilerOptions {
  /** Threads that share each layer's work. More than one needs shared memory. */
  threads: number;
  /** With one thread: workers, each with its own memory, that share the items of a batch. */
  workers?: number;
  startHelper(): Helper;
  /** The instructions to use. By default, relaxed SIMD where the runtime has it. */
  target?: Target;
}

/** Compiles convolutional networks to WASM SIMD. `open` rejects, with the reason, a graph that it does not cover. */
export function compiledEngine({
  threads,
  workers = 1,
  startHelper,
  target = targetOf(hasRelaxedSimd()),
}: CompilerOptions): Engine<OnnxProgram> {
  const helpers: Helper[] = [];
  function helperAt(index: number): Helper {
    helpers[index] ??= startHelper();
    return helpers[index];
  }
  // They start while the first model is still on its way.
  const sharing = Array.from({ length: threads - 1 }, (_, index) => helperAt(index));
  let sessions = 0;

  async function open(program: OnnxProgram, isShared: boolean): Promise<Session> {
    const { layers, ...network } = lower(decodeGraph(program), program);
    const results = mapsUnder([...network.outputs.values()]);
    if (results.length === 0) refuse("a model whose outputs do not depend on its input's elements");
    const compiled = await compile(layers, results, target, isShared);
    const crew = isShared ? threadCrew(compiled, sharing, sessions++) : workerCrew(compiled, workers, helperAt);
    return openSession(compiled, network, program, crew);
  }

  return {
    open: (program) =>
      open(program, threads > 1).catch(async (thrown): Promise<ThreadedSession> => {
        if (threads === 1 || !(thrown instanceof RangeError)) throw thrown;
        return Object.assign(await open(program, false), { threads: UNSHARED });
      }),
  };
}
