import { setImmediate } from 'node:timers/promises';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { reasonOf } from '@inferloom/core';
import { hostingCalls } from '@inferloom/runtime/hosting/service';
import { serve } from '@inferloom/runtime/service/serve';
import { UNREADABLE, workerFailure } from '@inferloom/runtime/worker-failure';
import type { FileCache } from '@inferloom/store/host';
import { rowCalls } from '@inferloom/tables/rows/calls';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { configPlatform } from '../config-platform';
import { ENDING, guardWith } from '../gate';
import { endpointToServer } from '../process/pipes';
import { decodeImage } from './decode';
import { ending } from './ending';
import { nodeCandidates } from './engines';

const port = parentPort as MessagePort;
const guard = guardWith(workerData.gate);
const { store } = configPlatform;
/** A thread that was ended in mid-write would leave a temporary file. */
const cache: FileCache = { ...store.cache, put: (...entry) => guard(() => store.cache.put(...entry)) };

const requestRestart = serve(
  {
    ...configPlatform,
    store: { ...store, cache },
    candidates: nodeCandidates(guard),
    decodeImage: (source, admit, reduce) => decodeImage(source, admit, reduce, guard),
    nextTask: () => setImmediate(),
  },
  workerData.isPiped ? endpointToServer(() => crash(UNREADABLE)) : nodeEndpoint(port),
  { calls: { ...hostingCalls, ...rowCalls } },
);

function crash(thrown: unknown): void {
  requestRestart(workerFailure(`The worker crashed: ${reasonOf(thrown)}`, thrown));
}

port.on('message', (message) => message === ENDING && ending.abort());
port.on('messageerror', () => crash(UNREADABLE));
// Let the owner end the thread cleanly, which Node would not. A step's module with its own handler overrides this.
process.on('uncaughtException', (thrown) => process.listenerCount('uncaughtException') === 1 && crash(thrown));
