// `inferloom/server/node`.
import { usableCores } from '@inferloom/node/cores';
import { usableMemory } from '@inferloom/node/memory';
import { startProcess } from '@inferloom/node/process/start';
import { startThread } from '@inferloom/node/thread';
import { hostWith } from '@inferloom/runtime/hosting/handle';
import type { Runtime } from '@inferloom/runtime/hosting/protocol';
import { workingFolder } from '@inferloom/store/node/working-folder';

/** Runs a server's pipelines in worker processes, on Node or Deno. Bun lacks `v8.Serializer`, so there they are threads. */
export const runtime: Runtime = {
  get cores() {
    return usableCores();
  },
  get memoryBytes() {
    return usableMemory();
  },
  start: hostWith(
    process.versions.bun ? (onDeath) => startThread(onDeath, { isServing: true }) : startProcess,
    workingFolder,
  ),
};
