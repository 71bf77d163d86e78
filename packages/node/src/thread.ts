import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { reasonOf } from '@inferloom/core/errors';
import type { StartWorker, WorkerLink } from '@inferloom/runtime/handle/connection';
import { UNREADABLE } from '@inferloom/runtime/worker-failure';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { closeGate, closeGateBlocking, countChildren, createGate, ENDING, type Gate } from './gate';

/** How long to wait for a thread to reap its child processes. If it is blocked, they end with it. */
const CHILDREN_MS = 2000;

/** The gates of the live threads. One exit listener serves them all. */
const gates = new Set<Gate>();

function closeAllGates(): void {
  for (const gate of gates) closeGateBlocking(gate);
}

/**
 * A framework may bundle this module into its server, and still tells it where it came from. The thread must run from
 * there, beside its engines, so neither its address nor its start is written in the form that bundlers follow.
 */
export const entryUrl = (file: string): URL => new URL(import.meta.url.replace(/[^/]*$/, file));

/** `isServing` is for a server's worker. With `isPiped`, the thread answers whoever started this process, and not its own parent. */
export function startThread(
  onDeath: Parameters<StartWorker>[0],
  { isServing = false, isPiped = false, entry = 'thread-entry.js' } = {},
): WorkerLink {
  // Native code reads the process's own environment, which a worker thread cannot change.
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  const gate = createGate();
  // Flags meant for the main script, such as --input-type, can stop a thread from starting.
  const worker = Reflect.construct(Worker, [
    entryUrl(entry),
    { workerData: { gate, isServing, isPiped }, execArgv: [] },
  ]);
  if (gates.size === 0) process.on('exit', closeAllGates);
  gates.add(gate);

  worker.on('error', (error) => onDeath(`The worker crashed: ${reasonOf(error)}`, error));
  worker.on('messageerror', (error: Error) => onDeath(UNREADABLE, error));
  worker.once('exit', (code) => {
    gates.delete(gate);
    if (gates.size === 0) process.off('exit', closeAllGates);
    onDeath(`The worker stopped, with exit code ${code}.`);
  });
  return {
    endpoint: nodeEndpoint(worker),
    setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    async terminate() {
      worker.ref();
      worker.postMessage(ENDING);
      const deadline = performance.now() + CHILDREN_MS;
      while (gates.has(gate) && countChildren(gate) > 0 && performance.now() < deadline) await sleep(2);
      while (gates.has(gate) && !closeGate(gate)) await sleep(2);
      await worker.terminate();
    },
  };
}
