// A pipeline's worker as Safari would run it: the compiler's test for relaxed SIMD fails.
import { serveSteps } from '../dist/web/worker.js';

WebAssembly.validate = () => false;
serveSteps([]);
