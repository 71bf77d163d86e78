import { type ModelNeeds, reasonOf } from '@inferloom/core';
import pLimit from 'p-limit';
import type { Opened } from './choose';
import { timeSession } from './trial';

/**
 * One frame of a 60 Hz display. A model that takes less on WASM stays there untried: a GPU's round trip eats much of
 * what it could gain, and its engine is a download of megabytes.
 */
const QUICK_MS = 16;

/** Two models timed at once would slow each other. */
const inTurn = pLimit(1);

const explained = ({ session, backend }: Opened, reason: string): Opened => ({
  session,
  backend: { ...backend, reason },
});
const inMs = (ms: number): string => `${ms.toFixed(1)} ms`;

/** Gives whichever runs the model faster, and disposes of the other. The GPU's engine starts only if it could win. */
export function fasterOf(onCpu: Opened, openOnGpu: () => Promise<Opened>, needs?: ModelNeeds): Promise<Opened> {
  const stay = (why: string): Opened => explained(onCpu, `Not webgpu: ${why} ${onCpu.backend.reason}`);
  return inTurn(async () => {
    const cpuMs = await timeSession(onCpu.session, needs, QUICK_MS).catch(reasonOf);
    if (typeof cpuMs === 'string') return stay(`It could not be timed on made-up inputs: ${cpuMs}`);
    if (cpuMs < QUICK_MS) return stay(`It takes only ${inMs(cpuMs)} on WASM.`);
    let onGpu: Opened | undefined;
    let why: string;
    try {
      onGpu = await openOnGpu();
      // Running it also shows a missing kernel or feature, while there is still somewhere else to go.
      const gpuMs = await timeSession(onGpu.session, needs, cpuMs);
      why = `It takes ${inMs(gpuMs)} on the GPU, and ${inMs(cpuMs)} on WASM.`;
      if (gpuMs < cpuMs) {
        await onCpu.session.dispose();
        return explained(onGpu, why);
      }
    } catch (thrown) {
      why = reasonOf(thrown);
    }
    await onGpu?.session.dispose();
    return stay(why);
  });
}
