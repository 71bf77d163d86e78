import type { Threads } from './opened';

export const ON_GPU: Threads = { threads: 1, threadsReason: 'The GPU does the work.' };

/** Past this, WASM threads spend more on waiting for one another than they gain. */
export const MOST_WASM_THREADS = 4;

export function chooseThreads(asked: number | undefined, cores: number, most: number): Threads {
  if (asked) return { threads: asked, threadsReason: 'As asked for.' };
  return { threads: Math.min(cores, most), threadsReason: `One a core (${cores} here), up to ${most}.` };
}

/** Shared memory reserves its largest size at once, and some iPhones have no room for that. */
export const UNSHARED: Threads = {
  threads: 1,
  threadsReason: 'The browser refused the shared memory that threads need, with a RangeError.',
};
