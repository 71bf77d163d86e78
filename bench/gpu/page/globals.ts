// As much of a browser as the package's build for pages needs, so that it runs in Node unchanged.
import { availableParallelism } from 'node:os';
import { Worker as Thread, type TransferListItem, type WorkerOptions } from 'node:worker_threads';
import { inArchive } from '../archive';
import { startDawn } from '../dawn';

class PageWorker extends EventTarget {
  readonly #thread: Thread;

  constructor(script: URL) {
    super();
    this.#thread = new Thread(inArchive('bench/thread.js'), { workerData: script.href });
    this.#thread.on('message', (data) => {
      // The handle takes a late heartbeat for a lost device, and a busy machine makes it late. A row has its own limit.
      if (data?.notice !== 'gpu') this.dispatchEvent(new MessageEvent('message', { data }));
    });
  }

  postMessage(message: unknown, transfer?: TransferListItem[]): void {
    this.#thread.postMessage(message, transfer);
  }

  terminate(): void {
    void this.#thread.terminate();
  }
}

/** ONNX Runtime sees that it is in Node, and wants Node's own threads. It alone gives them `workerData`. */
function Worker(script: URL, options?: WorkerOptions): Thread | PageWorker {
  return options?.workerData ? new Thread(script, options) : new PageWorker(script);
}

/** A cross-origin isolated page with WebGPU, and with no pictures but pixels. */
export function setPageGlobals(): void {
  const navigator = {
    userAgent: 'Node',
    hardwareConcurrency: availableParallelism(),
    get gpu() {
      return startDawn();
    },
  };
  Object.defineProperties(globalThis, {
    navigator: { value: navigator },
    // ONNX Runtime assigns Node's class to it.
    Worker: { get: () => Worker, set() {} },
  });
  Object.assign(globalThis, {
    self: globalThis,
    location: { href: inArchive('').href },
    crossOriginIsolated: true,
    ImageBitmap: class {},
    reportError(thrown: unknown) {
      throw thrown;
    },
  });
  // A file has no origin, so ONNX Runtime would import its threads' script from a blob, which Node cannot. It gets the
  // file's address back instead. Nothing else here fetches.
  Object.assign(globalThis, { fetch: async (address: string) => ({ blob: () => address }) });
  Object.assign(URL, { createObjectURL: (address: string) => address });
}
