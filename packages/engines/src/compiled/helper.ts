import { type Job, type Kernels, work } from './job';

/** What the engine tells its helper threads. They never answer: the job's counters say it all. */
export type HelperMessage = { id: number } & (
  | { load: { module: WebAssembly.Module; memory: WebAssembly.Memory } }
  | { job: Job }
  | { unload: true }
);

/** A helper thread, as its platform starts it. It ends with the worker that started it. */
export interface Helper {
  postMessage(message: HelperMessage): void;
}

export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Kernels {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Kernels;
}

/** The message handler of a helper thread. */
export function createHelper(): (message: HelperMessage) => void {
  const loaded = new Map<number, Kernels>();
  return (message) => {
    if ('load' in message) loaded.set(message.id, instantiate(message.load.module, message.load.memory));
    else if ('job' in message) work(loaded.get(message.id) as Kernels, message.job);
    else loaded.delete(message.id);
  };
}
