import { setImmediate } from 'node:timers/promises';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { hostCalls } from '@inferloom/runtime/hosting/service';
import { serve } from '@inferloom/runtime/service/serve';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { configPlatform } from '../config-platform';
import { guardWith } from '../gate';
import { decodeImage } from './decode';
import { nodeCandidates } from './engines';

const guard = guardWith(workerData.gate);

serve(
  {
    ...configPlatform,
    candidates: nodeCandidates(guard),
    decodeImage: (source, admit, reduce) => decodeImage(source, admit, reduce, guard),
    nextTask: () => setImmediate(),
  },
  nodeEndpoint(parentPort as MessagePort),
  { host: (endpoint, cancellable) => hostCalls(endpoint, cancellable, process.nextTick) },
);
