// Loads a stored artifact. Nothing that this file imports may schedule, write code or read a model's file.

import type { Session } from '@inferloom/core';
import { type Executable, startModule, type WasmArtifact } from '../artifact';
import { createMemory } from '../memory';
import type { StartPool } from './pool';
import { openSession } from './session';

/** `fill` writes the weights, while the module compiles. */
export async function loadWith(
  executable: Executable,
  fill: (weights: Uint8Array) => Promise<void>,
  startPool: StartPool,
): Promise<Session> {
  const { code, free } = executable;
  const memory = createMemory(free, code.isShared);
  const [, instance] = await Promise.all([fill(new Uint8Array(memory.buffer, 0, free)), startModule(code, memory)]);
  return openSession(executable, startPool(instance, executable));
}

export const load = ({ weights, ...executable }: WasmArtifact, startPool: StartPool): Promise<Session> =>
  loadWith(executable, async (into) => into.set(weights), startPool);
