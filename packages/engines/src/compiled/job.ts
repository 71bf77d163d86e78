/** One kernel over one layer, as a grid of tasks: ranges of items by ranges of blocks. */
export interface Step {
  kernel: number;
  items: number;
  itemsPerTask: number;
  blocks: number;
  blocksPerTask: number;
  parameters: number[];
  /** Tasks are numbered through the whole job. This step's end before `end`, and start once `after` are done. */
  after: number;
  end: number;
}

/** One run of a network. Its counters are its own, so a thread that arrives late finds nothing left to do. */
export interface Job {
  steps: Step[];
  counters: Int32Array;
}

export type Kernels = Record<number, (...parameters: number[]) => void>;

const [NEXT, DONE, FAILED] = [0, 16, 17];
/** A layer's last task is usually moments from its end, and waking a thread takes longer. */
const SPINS = 30_000;

/** The counters lie on separate cache lines. */
export function createJob(steps: Step[], shared: boolean): Job {
  return { steps, counters: new Int32Array(new (shared ? SharedArrayBuffer : ArrayBuffer)(128)) };
}

/** Takes the job's tasks, in order, until none is left. Every thread runs this. */
export function work(kernels: Kernels, { steps, counters }: Job): void {
  let [index, start] = [0, 0];
  try {
    for (let task = Atomics.add(counters, NEXT, 1); ; task = Atomics.add(counters, NEXT, 1)) {
      let step = steps[index];
      for (; step && task >= step.end; step = steps[++index]) start = step.end;
      if (!step || !waitFor(counters, step.after)) return;

      const { items, itemsPerTask, blocks, blocksPerTask } = step;
      const ranges = Math.ceil(items / itemsPerTask);
      const first = ((task - start) % ranges) * itemsPerTask;
      const firstBlock = Math.floor((task - start) / ranges) * blocksPerTask;
      const [last, lastBlock] = [Math.min(items, first + itemsPerTask), Math.min(blocks, firstBlock + blocksPerTask)];
      kernels[step.kernel]?.(first, last, firstBlock, lastBlock, ...step.parameters);
      Atomics.add(counters, DONE, 1);
      Atomics.notify(counters, DONE);
    }
  } catch (thrown) {
    Atomics.store(counters, FAILED, 1);
    throw thrown;
  }
}

/** Waits for the tasks that other threads still have. False if one of them failed. */
export function finish({ steps, counters }: Job): boolean {
  return waitFor(counters, steps.at(-1)?.end ?? 0);
}

function waitFor(counters: Int32Array, tasks: number): boolean {
  for (let spins = 0, done = Atomics.load(counters, DONE); done < tasks; done = Atomics.load(counters, DONE)) {
    if (Atomics.load(counters, FAILED)) return false;
    if (++spins > SPINS) Atomics.wait(counters, DONE, done, 100);
  }
  return true;
}
