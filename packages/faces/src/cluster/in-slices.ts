const SLICE_MS = 20;

/** Runs a generator to its end, and lets the thread handle its messages and timers on the way. */
export async function runInSlices<T>(work: Generator<void, T>, nextTask: () => Promise<unknown>): Promise<T> {
  for (let end = performance.now() + SLICE_MS; ; ) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < end) continue;
    await nextTask();
    end = performance.now() + SLICE_MS;
  }
}
