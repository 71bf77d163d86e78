// A worker has no import map.
import * as api from '../../dist/web/worker.js';
import { testSteps } from './steps.js';

if (self.name.startsWith('hardware-gpu')) await import('../browsers/pretend-gpu.js');
if (self.name === 'slow-wasm') await import('../browsers/slow-wasm.js');
if (self.name === 'watched-gpu') await import('../browsers/watch-gpu.js');
// Calls must wait for a module that is slow to start serving.
await new Promise((resolve) => setTimeout(resolve, 20));
api.serveSteps(testSteps(api));
