// A thread that has ended cannot reap its child processes, and they would stay as zombies. So it ends them first.
import { setMaxListeners } from 'node:events';
import { workerData } from 'node:worker_threads';
import { countChildren } from '../gate';

/** Aborted when the owner is about to end this thread. The owner then waits a moment for each child that is counted. */
export const ending = new AbortController();
setMaxListeners(0, ending.signal);

/** On the main thread, where the command line checks configs, there is no owner and nothing is counted. */
export function countChild(ended: Promise<void>): void {
  if (!workerData?.gate) return;
  countChildren(workerData.gate, 1);
  void ended.then(() => countChildren(workerData.gate, -1));
}
