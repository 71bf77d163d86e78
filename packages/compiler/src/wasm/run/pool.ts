// The two ways to use more than one core: threads that share a memory split each layer, and where
// memory cannot be shared, workers with a copy of the weights each take items of a batch.

import type { Executable } from '../artifact';
import type { Instance } from '../memory';
import { buffersOf, type Helper, type HelperMessage, type Port, type RunRequest, type RunResponse } from './helper';
import { execute } from './job';

export interface ThreadPool {
  /** The threads that work on each request. */
  threads: number;
  /** How many requests can run at once, for a batch of this size. */
  workersFor(batch: number): number;
  /** Worker 0 is the calling thread, which responds at once, with results that its next request overwrites. */
  run(request: RunRequest, worker: number): Float32Array[] | Promise<Float32Array[]>;
  dispose(): void;
}

export type StartPool = (instance: Instance, executable: Executable) => ThreadPool;

export interface PoolOptions {
  /** Threads that share each layer's work. More than one needs shared memory. */
  threads: number;
  /** Without shared memory: workers, each with its own memory, that share the items of a batch. */
  workers?: number;
  startHelper(): Helper;
}

/** Gives each session a pool. All of them use the same helpers. */
export function threadPools({ threads, workers = 1, startHelper }: PoolOptions): StartPool {
  const helpers: Helper[] = [];
  function helperAt(index: number): Helper {
    helpers[index] ??= startHelper();
    return helpers[index];
  }
  // They start while the first model is still downloading.
  const sharing = Array.from({ length: threads - 1 }, (_, index) => helperAt(index));
  let sessions = 0;
  return (instance, { code, free }) =>
    code.isShared ? sharedPool(instance, sharing, sessions++) : copyingPool(instance, free, workers, helperAt);
}

function sharedPool(instance: Instance, helpers: Helper[], id: number): ThreadPool {
  const { module, memory } = instance;
  const broadcast = (message: (thread: number) => HelperMessage): void => {
    for (const [index, helper] of helpers.entries()) helper.postMessage(message(index + 1), []);
  };
  broadcast((thread) => ({ id, load: { module, memory, thread } }));
  return {
    threads: helpers.length + 1,
    workersFor: () => 1,
    run: ({ plan, inputs }) => execute(instance, plan, inputs, (job) => broadcast(() => ({ id, job }))),
    dispose: () => broadcast(() => ({ id, unload: true })),
  };
}

/** A helper's copy of a network. */
class Replica {
  readonly #port: Port<RunResponse, RunRequest>;
  readonly #waiting: ((response: RunResponse) => void)[] = [];

  constructor({ module, memory }: Instance, free: number, helper: Helper, onReady: () => void) {
    const { port1, port2 } = new MessageChannel();
    const weights = new Uint8Array(memory.buffer.slice(0, free));
    const port = port2 as unknown as Port<RunRequest, RunResponse>;
    helper.postMessage({ copy: { module, weights, port } }, [weights.buffer, port] as never[]);
    this.#port = port1 as unknown as Port<RunResponse, RunRequest>;
    this.#port.onmessage = ({ data }) => (this.#waiting.shift() ?? onReady)(data);
  }

  async run({ plan, inputs }: RunRequest): Promise<Float32Array[]> {
    const copies = inputs.map((pieces) => pieces.map((bytes) => bytes.slice()));
    this.#port.postMessage({ plan, inputs: copies }, buffersOf(copies.flat()));
    const response = await new Promise<RunResponse>((resolve) => this.#waiting.push(resolve));
    if ('error' in response) throw new WebAssembly.RuntimeError(`A helper failed: ${response.error}`);
    return response.results;
  }

  close(): void {
    this.#port.close();
    for (const resolve of this.#waiting.splice(0)) resolve({ error: 'the model was disposed of.' });
  }
}

/** A helper gets its copy at the first batch that could use it, and no run waits for that. */
function copyingPool(
  instance: Instance,
  free: number,
  workers: number,
  helperAt: (index: number) => Helper,
): ThreadPool {
  const [copies, ready]: [Replica[], Replica[]] = [[], []];
  let isDisposed = false;
  return {
    threads: 1,
    workersFor(batch) {
      if (isDisposed) return 1;
      while (copies.length + 1 < Math.min(workers, batch)) {
        const copy: Replica = new Replica(instance, free, helperAt(copies.length), () => ready.push(copy));
        copies.push(copy);
      }
      return ready.length + 1;
    },
    run: (request, worker) => ready[worker - 1]?.run(request) ?? execute(instance, request.plan, request.inputs),
    dispose() {
      isDisposed = true;
      for (const copy of copies) copy.close();
    },
  };
}
