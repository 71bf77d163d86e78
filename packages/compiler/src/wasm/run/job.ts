// Runs a plan. Threads claim its tasks in order from one counter, and wait on another for the phase before.

import type { Plan } from '../artifact';
import { CALL_WORDS } from '../call';
import { type Instance, PAGE_BYTES } from '../memory';

/** One run of a plan. Its counters are its own, so a thread that arrives late finds nothing left to do. */
export interface Job extends Pick<Plan, 'tasks' | 'at' | 'scratch' | 'scratchBytes' | 'end'> {
  counters: Int32Array;
}

/** The counters lie on separate cache lines. */
const [NEXT, DONE, FAILED, COUNTER_BYTES] = [0, 16, 17, 128];
/**
 * A phase's last task is usually moments from its end, and waking a thread takes longer, so a thread spins
 * first. Where spinning fails, the other thread may be waiting for this one's core, so it spins less.
 */
const [FEWEST_SPINS, MOST_SPINS] = [2_000, 64_000];
let spinLimit = MOST_SPINS;

/**
 * Gives each result where it lies, until the next run overwrites it. `share` passes the job on to the
 * threads that have the same memory.
 */
export function execute(
  instance: Instance,
  plan: Plan,
  inputs: Uint8Array[][],
  share?: (job: Job) => void,
): Float32Array[] {
  const { memory } = instance;
  const { tasks, at, scratch, scratchBytes, end } = plan;
  if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES));
  new Int32Array(memory.buffer, at).set(plan.words);
  const counters = new Int32Array(new (share ? SharedArrayBuffer : ArrayBuffer)(COUNTER_BYTES));
  const job = { tasks, at, scratch, scratchBytes, end, counters };

  // The helpers wake while the input is copied, which counts as the task before the first.
  counters[DONE] = -1;
  share?.(job);
  for (const [index, pieces] of inputs.entries()) {
    let to = plan.inputs[index] as number;
    for (const bytes of pieces) {
      new Uint8Array(memory.buffer, to).set(bytes);
      to += bytes.length;
    }
  }
  countDone(counters);

  work(instance, job, 0);
  if (!waitFor(counters, tasks)) throw new WebAssembly.RuntimeError('A helper thread failed.');
  return plan.results.map(({ at, image, batch }) => new Float32Array(memory.buffer, at, (batch * image) / 4));
}

function countDone(counters: Int32Array): void {
  Atomics.add(counters, DONE, 1);
  Atomics.notify(counters, DONE);
}

/** Takes the job's tasks until none is left. Every thread runs this. */
export function work({ functions, memory }: Instance, job: Job, thread: number): void {
  const { tasks, at, counters } = job;
  const scratch = job.scratch + thread * job.scratchBytes;
  try {
    // Growing by nothing brings this thread's view up to date with another's growth.
    if (memory.buffer.byteLength < job.end) memory.grow(0);
    const words = new Int32Array(memory.buffer, at);
    for (let task = Atomics.add(counters, NEXT, 1); task < tasks; task = Atomics.add(counters, NEXT, 1)) {
      if (!waitFor(counters, words[task * 2 + 1] as number)) return;
      const end = words[task * 2 + 2] as number;
      for (let call = words[task * 2] as number; call < end; call += CALL_WORDS)
        functions[words[call] as number]?.(at + call * 4, scratch);
      countDone(counters);
    }
  } catch (thrown) {
    Atomics.store(counters, FAILED, 1);
    throw thrown;
  }
}

/** False if another thread failed. */
function waitFor(counters: Int32Array, tasks: number): boolean {
  let spins = 0;
  for (let done = Atomics.load(counters, DONE); done < tasks; done = Atomics.load(counters, DONE)) {
    if (Atomics.load(counters, FAILED)) return false;
    if (++spins > spinLimit) Atomics.wait(counters, DONE, done, 100);
  }
  if (spins > 0)
    spinLimit = spins > spinLimit ? Math.max(FEWEST_SPINS, spinLimit / 2) : Math.min(MOST_SPINS, spinLimit * 4);
  return true;
}
