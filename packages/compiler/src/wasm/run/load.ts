// Loads a stored artifact. Nothing that this file imports may schedule, write code or read a model's file.

import type { Session } from '@inferloom/core';
import { startModule, type WasmArtifact } from '../artifact';
import type { StartPool } from './pool';
import { openSession } from './session';

export async function load({ weights, ...executable }: WasmArtifact, startPool: StartPool): Promise<Session> {
  const instance = await startModule(executable.code, weights.length);
  new Uint8Array(instance.memory.buffer).set(weights);
  return openSession(executable, startPool(instance, executable));
}
