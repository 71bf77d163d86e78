// A worker whose GPU is hardware and beats WASM, and whose memory can run short.
import { serveSteps } from '../../dist/web/worker.js';
import { runShort } from './watch-gpu.js';

if (location.search === '?short') runShort();
await import('./pretend-gpu.js');
serveSteps([]);
