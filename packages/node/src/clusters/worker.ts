import { setImmediate } from 'node:timers/promises';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { serveClusters } from '@inferloom/faces/cluster/service';
import { UNREADABLE } from '@inferloom/runtime/worker-failure';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';

const port = parentPort as MessagePort;
port.on('messageerror', () => {
  throw new Error(UNREADABLE);
});
serveClusters(nodeEndpoint(port), setImmediate);
