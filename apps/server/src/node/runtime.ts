import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { setImmediate } from 'node:timers';
import { startProcess } from '@inferloom/node/process/start';
import { startThread } from '@inferloom/node/thread';
import { workingFolder } from '@inferloom/node/working-folder';
import { hostWith } from '@inferloom/runtime/hosting/handle';
import type { Runtime } from '@inferloom/runtime/hosting/protocol';

/** A container's share of the cores, which Node 20 does not count. The file holds "QUOTA PERIOD", or "max PERIOD". */
function quotaOfCores(): number {
  try {
    const [quota, period] = readFileSync('/sys/fs/cgroup/cpu.max', 'utf8').split(' ').map(Number);
    return Math.ceil((quota as number) / (period as number)) || Infinity;
  } catch {
    return Infinity;
  }
}

/** Runs a server's pipelines in worker processes, on Node or Deno. Bun lacks `v8.Serializer`, so there they are threads. */
export const runtime: Runtime = {
  get cores() {
    return Math.min(availableParallelism(), quotaOfCores());
  },
  get memoryBytes() {
    return Math.min(totalmem(), process.constrainedMemory?.() || Infinity);
  },
  start: hostWith(
    process.versions.bun ? (onDeath) => startThread(onDeath, { isServing: true }) : startProcess,
    workingFolder,
    setImmediate,
  ),
};
