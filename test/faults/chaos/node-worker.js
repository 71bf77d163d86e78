import { createHook } from 'node:async_hooks';
import { getEnvironmentData, parentPort } from 'node:worker_threads';
import * as api from 'inferloom/worker';
import { sabotage, statusStep } from './saboteur.js';

const trial = getEnvironmentData('trial');

// The server loads this module too, for its step.
if (trial) {
  // A hook may not throw.
  const soon = (work) => () => process.nextTick(work);
  const { beat, watchGpu } = sabotage(trial.memory, {
    every: (work) => setInterval(work, 10).unref(),
    deaths: {
      exit: soon(() => process.exit(1)),
      crash: soon(() => Promise.reject(new Error('Struck'))),
      terminate: () => parentPort.postMessage('terminate'),
    },
  });
  // Each message, each read or write of a file or a socket, and each task of a native library.
  const tasks = new Set();
  // Dawn polls its device without a pause.
  const passedOver = ['PROMISE', 'TickObject', 'Timeout', 'Microtask', trial.hasGpu && 'Immediate'];
  createHook({
    init: (id, type) => passedOver.includes(type) || tasks.add(id),
    before: (id) => tasks.has(id) && beat(),
  }).enable();
  parentPort.on('message', beat);
  if (trial.hasGpu) watchGpu((await import('webgpu')).globals);
}

api.serveSteps([statusStep(api)]);
