import { type ChildProcess, type ForkOptions, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { fileURLToPath } from 'node:url';
import { reasonOf } from '@inferloom/core/errors';
import type { StartWorker } from '@inferloom/runtime/handle/connection';
import { UNREADABLE } from '@inferloom/runtime/worker-failure';
import { entryUrl } from '../thread';
import { CALLS, pipeEndpoint, REPLIES } from './pipes';

/** V8's flags for memory and WASM, such as Node 20's for relaxed SIMD. Others are meant for the main script. */
const SHARED_FLAG = /^--(no-)?((experimental[-_])?wasm[-_]|max[-_](old|semi)[-_]space[-_]size=)/;
/** For a process that does not end by itself, as when it has been suspended. */
const KILL_MS = 5000;

/** Starts a worker's thread in a process of its own, so that a signal from native code ends nothing else. */
export const startProcess: StartWorker = (onDeath) => {
  const options: ForkOptions & { windowsHide: boolean } = {
    execArgv: process.execArgv.filter((flag) => SHARED_FLAG.test(flag)),
    stdio: ['ignore', 'inherit', 'inherit', 'ipc', 'pipe', 'pipe'],
    windowsHide: true,
  };
  // Not in the form that bundlers follow: see `entryUrl`.
  const child: ChildProcess = Reflect.apply(fork, undefined, [
    fileURLToPath(entryUrl('process-entry.js')),
    [],
    options,
  ]);
  const ended = new Promise<void>((resolve) => {
    child.on('error', (error) => {
      onDeath(`The worker's process failed: ${reasonOf(error)}`, error);
      if (child.pid === undefined) resolve();
    });
    child.on('exit', (code, signal) => {
      onDeath(signal ? `The worker was ended by ${signal}.` : `The worker stopped, with exit code ${code}.`);
      resolve();
    });
  });
  // When descriptors have run out there are no pipes, and the error above comes later.
  if (!child.stdio) return { endpoint: NO_ENDPOINT, terminate: () => ended };

  const [calls, replies] = [CALLS, REPLIES].map((fd) => child.stdio[fd]) as [Socket, Socket];
  child.on('message', (reason) => onDeath(String(reason)));
  replies.on('error', (error) => onDeath(UNREADABLE, error));
  // Only the process's own handle keeps the event loop alive, and only while it is busy.
  for (const handle of [calls, replies, child.channel]) handle?.unref();
  return {
    // Calls go out once the event loop has read all the requests that have arrived.
    endpoint: pipeEndpoint(replies, calls, setImmediate),
    setBusy: (busy) => (busy ? child.ref() : child.unref()),
    async terminate() {
      child.ref();
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => child.kill('SIGKILL'), KILL_MS);
      await ended;
      clearTimeout(timer);
      for (const pipe of [calls, replies]) pipe.destroy();
    },
  };
};

const NO_ENDPOINT = { postMessage() {}, addEventListener() {}, removeEventListener() {} };
