import type { Threads } from '@inferloom/engines/opened';
import { chooseThreads, MOST_WASM_THREADS } from '@inferloom/engines/threads';

const NOT_ISOLATED: Threads = {
  threads: 1,
  threadsReason:
    'The page is not cross-origin isolated. For threads, serve it with "Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp".',
};
/** WebKitGTK has none, even in an isolated page. */
const NO_SHARED_BUFFERS: Threads = { threads: 1, threadsReason: 'This browser has no SharedArrayBuffer.' };

/** How many threads the machine has room for, whether or not they can share memory. */
export const threadsForCores = (asked: number | undefined): Threads =>
  chooseThreads(asked, navigator.hardwareConcurrency ?? 1, MOST_WASM_THREADS);

export function wasmThreads(asked: number | undefined): Threads {
  if (!crossOriginIsolated) return NOT_ISOLATED;
  if (typeof SharedArrayBuffer === 'undefined') return NO_SHARED_BUFFERS;
  return threadsForCores(asked);
}
