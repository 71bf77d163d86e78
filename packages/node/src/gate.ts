import type { Guard } from '@inferloom/engines/onnx/engine';

/**
 * Ending a thread while it is inside a native addon aborts the whole process. These shared counters
 * track the worker's native calls, so that its owner can block new ones and wait for the rest before it ends the thread.
 */
export type Gate = Int32Array;

const [CLOSED, INSIDE, CHILDREN] = [0, 1, 2];
const MAX_WAIT_AT_EXIT_MS = 30_000;

export function createGate(): Gate {
  return new Int32Array(new SharedArrayBuffer(12));
}

export function guardWith(gate: Gate): Guard {
  const leave = (): void => {
    Atomics.sub(gate, INSIDE, 1);
    Atomics.notify(gate, INSIDE);
  };
  return async (work) => {
    Atomics.add(gate, INSIDE, 1);
    try {
      if (!Atomics.load(gate, CLOSED)) return await work();
    } finally {
      leave();
    }
    // The thread is about to end, and nobody waits for this any more.
    return new Promise(() => {});
  };
}

/** What the owner posts to a thread before it ends it. */
export const ENDING = 'ending';

/** Changes the count of the thread's child processes, and gives what it was. */
export const countChildren = (gate: Gate, change = 0): number => Atomics.add(gate, CHILDREN, change);

/** Blocks new native calls, and says whether none is still running. */
export function closeGate(gate: Gate): boolean {
  Atomics.store(gate, CLOSED, 1);
  return Atomics.load(gate, INSIDE) === 0;
}

/** For `process.exit()`, which cannot wait for a promise. */
export function closeGateBlocking(gate: Gate): void {
  const deadline = performance.now() + MAX_WAIT_AT_EXIT_MS;
  while (!closeGate(gate) && performance.now() < deadline) Atomics.wait(gate, INSIDE, Atomics.load(gate, INSIDE), 10);
}
