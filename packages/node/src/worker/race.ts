// Decides between onnxruntime-node and the compiler, on the CPU.
//
// WASM's vectors have 128 bits, and the native engine's up to 512, so with AVX the native one is ahead on every kind of
// model and nothing is timed. The compiler can lead only where vectors are as narrow as its own, and it runs in integers
// a model that the native engine runs in floats.

import type { ModelNeeds } from '@inferloom/core';
import type { Opened } from '@inferloom/engines/opened';
import { timeSession } from '@inferloom/engines/time-session';
import type { Machine } from './gpus';

/** The compiler must be this many times as fast, so that noise does not decide, and every worker chooses alike. */
const MARGIN = 1.25;
/** Native code needs no warming up. */
const NATIVE_RUNS = 3;

/** An x86 processor whose features cannot be read is taken to have AVX2, as nearly all do. */
export function hasNarrowVectors({ arch, read }: Machine): boolean {
  if (arch !== 'x64') return true;
  const flags = /^flags\s*:.*/m.exec(read('/proc/cpuinfo'))?.[0];
  return flags !== undefined && !/\bavx2\b/.test(flags);
}

/** Returns the faster session, and disposes of the other. If anything fails, the native one stays. */
export async function race(native: Opened, openCompiled: () => Promise<Opened>, needs?: ModelNeeds): Promise<Opened> {
  let compiled: Opened | undefined;
  let [nativeMs, compiledMs] = [Infinity, Infinity];
  try {
    compiled = await openCompiled();
    for (let run = 0; run < NATIVE_RUNS; run++)
      nativeMs = Math.min(nativeMs, await timeSession(native.session, needs, Infinity));
    compiledMs = await timeSession(compiled.session, needs, nativeMs / MARGIN);
  } catch {
    await compiled?.session.dispose();
    return native;
  }
  const times = `It takes ${compiledMs.toFixed(1)} ms compiled, and ${nativeMs.toFixed(1)} ms on onnxruntime-node.`;
  const [winner, loser] = compiledMs < nativeMs / MARGIN ? [compiled, native] : [native, compiled];
  await loser.session.dispose();
  return { ...winner, backend: { ...native.backend, ...winner.backend, reason: `${native.backend.reason} ${times}` } };
}
