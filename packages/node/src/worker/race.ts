// Decides between onnxruntime-node and the compiler, on the CPU.
//
// WASM's vectors have 128 bits, and the native engine's up to 512. Timing both slows a start, so it is done only where
// the compiler's instructions do enough work to win: where the native vectors are no wider, or where it multiplies bytes
// in a model that the native engine runs in floats.

import { hasRelaxedSimd, targetOf } from '@inferloom/compiler/wasm/emit/target';
import type { ModelNeeds } from '@inferloom/core';
import type { Opened } from '@inferloom/engines/opened';
import { timeSession } from '@inferloom/engines/time-session';
import type { GraphModel } from '@inferloom/graph/model';
import type { Machine } from './gpus';

/** The compiler must be this many times as fast, so that noise does not decide, and every worker chooses alike. */
const MARGIN = 1.25;
/** Native code needs no warming up. */
const NATIVE_RUNS = 3;
/** Compiling a model that is quicker would not pay, and timing one that is slower would hold up the start. */
const [QUICK_MS, SLOW_MS] = [2, 200];

/** The floats in a native vector. An x86 processor whose features cannot be read is taken to have AVX2, as nearly all do. */
export function nativeLanes({ arch, read }: Machine): number {
  if (arch !== 'x64') return 4;
  const flags = /^flags\s*:.*/m.exec(read('/proc/cpuinfo'))?.[0] ?? 'avx2';
  return /\bavx512f\b/.test(flags) ? 16 : /\bavx2\b/.test(flags) ? 8 : 4;
}

/** The bytes that one instruction of V8's multiplies and adds. It uses VNNI only after Node 20, and else takes two. */
function byteLanes(): number {
  const [dot] = targetOf(hasRelaxedSimd()).dots;
  return dot?.largestWeight === 128 && dot.activations !== 'int16' ? 16 : 8;
}

/** A file that the compiler would use up is too large to hold on two engines. */
export function compilerMayWin({ ranges, expendable }: Partial<GraphModel>, machine: Machine): boolean {
  const lanes = nativeLanes(machine);
  return !expendable && (lanes === 4 || (ranges !== undefined && byteLanes() > lanes));
}

/** Returns the faster session, and disposes of the other. If anything fails, the native one stays. */
export async function race(native: Opened, openCompiled: () => Promise<Opened>, needs?: ModelNeeds): Promise<Opened> {
  let compiled: Opened | undefined;
  let [nativeMs, compiledMs] = [Infinity, Infinity];
  try {
    for (let run = 0; run < NATIVE_RUNS; run++) {
      nativeMs = Math.min(nativeMs, await timeSession(native.session, needs, Infinity));
      if (nativeMs < QUICK_MS || nativeMs > SLOW_MS) return native;
    }
    compiled = await openCompiled();
    compiledMs = await timeSession(compiled.session, needs, nativeMs / MARGIN);
  } catch {
    await compiled?.session.dispose();
    return native;
  }
  const times = `It takes ${compiledMs.toFixed(1)} ms compiled, and ${nativeMs.toFixed(1)} ms on onnxruntime-node.`;
  const [winner, loser] = compiledMs < nativeMs / MARGIN ? [compiled, native] : [native, compiled];
  await loser.session.dispose();
  return {
    // On a server, the native session knows whether one request's items could change another's.
    session: { ...winner.session, batched: winner.session.batched && native.session.batched },
    backend: { ...native.backend, ...winner.backend, reason: `${native.backend.reason} ${times}` },
  };
}
