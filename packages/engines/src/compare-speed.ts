import { type ModelNeeds, reasonOf, type Session } from '@inferloom/core';
import pLimit from 'p-limit';
import { timeSession } from './time-session';

/**
 * One frame of a 60 Hz display. A model that takes less on WASM is not tried on the GPU: the round trip would cancel
 * much of the gain, and the GPU's engine is a download of megabytes.
 */
const QUICK_MS = 16;

/** Two models timed at once would slow each other. */
const queue = pLimit(1);

interface Opened {
  session: Session;
  backend: { reason: string };
}

const explained = <T extends Opened>(opened: T, reason: string): T => ({
  ...opened,
  backend: { ...opened.backend, reason },
});
const inMs = (ms: number): string => `${ms.toFixed(1)} ms`;

/** Returns the faster session, and disposes of the other. The GPU's engine starts only if WASM is slow. */
export function fasterOf<T extends Opened>(onCpu: T, openOnGpu: () => Promise<T>, needs?: ModelNeeds): Promise<T> {
  const keepCpu = (why: string): T => explained(onCpu, `Not webgpu: ${why} ${onCpu.backend.reason}`);
  return queue(async () => {
    const cpuMs = await timeSession(onCpu.session, needs, QUICK_MS).catch(reasonOf);
    if (typeof cpuMs === 'string') return keepCpu(`It could not be timed on made-up inputs: ${cpuMs}`);
    if (cpuMs < QUICK_MS) return keepCpu(`It takes only ${inMs(cpuMs)} on WASM.`);
    let onGpu: T | undefined;
    let why: string;
    try {
      onGpu = await openOnGpu();
      // Running it also shows a missing kernel or feature, while WASM is still there as a fallback.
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
    return keepCpu(why);
  });
}
