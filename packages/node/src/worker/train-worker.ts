import { type MessagePort, parentPort } from 'node:worker_threads';
import { enableRelaxedSimd } from '@inferloom/compiler/node/relaxed-simd';
import { runJob } from '@inferloom/train/run-job';
import { ENDING } from '../gate';

const port = parentPort as MessagePort;
enableRelaxedSimd();
// It goes on listening, so that it does not exit before its result is read.
port.on('message', (job) => job !== ENDING && runJob(job, (event) => port.postMessage(event)));
