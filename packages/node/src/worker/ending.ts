// A thread that has ended cannot reap its child processes, and they would stay as zombies. So it ends them first.
import { setMaxListeners } from 'node:events';
import { countChildren, type Gate } from '../gate';

const ending = new AbortController();
setMaxListeners(0, ending.signal);
let gate: Gate | undefined;

/** Fires when the owner is about to end this thread. It then waits a moment for each child that is counted. */
export const threadEnding = ending.signal;

/** For the thread's entry. Gives what to call when the owner says so. */
export function endChildrenAt(own: Gate): () => void {
  gate = own;
  return () => ending.abort();
}

export function countChild(ended: Promise<void>): void {
  if (gate) countChildren(gate, 1);
  void ended.then(() => gate && countChildren(gate, -1));
}
