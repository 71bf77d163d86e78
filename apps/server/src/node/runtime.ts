import { totalmem } from 'node:os';
import { setImmediate } from 'node:timers';
import { usableCores } from '@inferloom/node/cores';
import { startThread } from '@inferloom/node/thread';
import { workingFolder } from '@inferloom/node/working-folder';
import { hostWith } from '@inferloom/runtime/hosting/handle';
import type { Runtime } from '@inferloom/runtime/hosting/protocol';

/** Runs a server's pipelines in worker threads: on Node, or on Bun or Deno. */
export const runtime: Runtime = {
  get cores() {
    return usableCores();
  },
  get memoryBytes() {
    return Math.min(totalmem(), process.constrainedMemory?.() || Infinity);
  },
  start: hostWith(startThread, workingFolder, setImmediate),
};
