// Runs a script as a page's worker would.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { setPageGlobals } from './globals';

const port = parentPort as MessagePort & EventTarget;

setPageGlobals();
Object.assign(globalThis, {
  DedicatedWorkerGlobalScope: class {},
  postMessage: port.postMessage.bind(port),
  addEventListener: port.addEventListener.bind(port),
  removeEventListener: port.removeEventListener.bind(port),
});
Object.defineProperty(globalThis, 'onmessage', { set: (listener) => port.addEventListener('message', listener) });

await import(workerData);
