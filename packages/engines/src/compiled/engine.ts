import type { Engine, OnnxProgram } from '@inferloom/core';
import { decodeGraph } from '@inferloom/formats/onnx/graph';
import { compile } from './compile';
import type { Helper, HelperMessage } from './helper';
import { lower } from './lower/lower';
import { openSession } from './session';
import { hasRelaxedSimd } from './wasm/module';

export interface CompilerOptions {
  threads: number;
  startHelper(): Helper;
  /** Whether to use relaxed SIMD. By default, where the runtime has it. */
  relaxed?: boolean;
}

/** Compiles convolutional networks to WASM SIMD. `open` rejects, with the reason, a graph that it does not cover. */
export function compiledEngine({
  threads,
  startHelper,
  relaxed = hasRelaxedSimd(),
}: CompilerOptions): Engine<OnnxProgram> {
  const shared = threads > 1;
  let helpers: Helper[] | undefined;
  let sessions = 0;

  return {
    async open(program) {
      const network = lower(decodeGraph(program), program);
      helpers ??= Array.from({ length: threads - 1 }, startHelper);
      const compiled = await compile(network, { relaxed, shared });
      const tell = (message: HelperMessage): void => helpers?.forEach((helper) => void helper.postMessage(message));
      return openSession(compiled, program, { id: sessions++, shared, tell });
    },
  };
}
