import type { Plan } from '../artifact';
import { createMemory, type Instance, instantiate } from '../memory';
import { execute, type Job, work } from './job';

/** Items of a batch that go through together. */
export interface RunRequest {
  plan: Plan;
  /** Each root's tensor, in pieces. */
  inputs: Uint8Array[][];
}

/** The first response says that the helper is ready, and each later one is for the oldest request. */
export type RunResponse = { results: Float32Array[] } | { error: string };

export interface Port<In, Out> {
  onmessage: ((event: { data: In }) => void) | null;
  postMessage(message: Out, transfer: ArrayBuffer[]): void;
  close(): void;
}

/** What the engine tells its helpers. Those that share its memory never respond: the job's counters show their progress. */
export type HelperMessage =
  | { id: number; load: { module: WebAssembly.Module; memory: WebAssembly.Memory; thread: number } }
  | { id: number; job: Job }
  | { id: number; unload: true }
  | { copy: { module: WebAssembly.Module; weights: Uint8Array; port: Port<RunRequest, RunResponse> } };

/** A helper thread, as its platform starts it. It ends with the worker that asked for it. */
export interface Helper {
  postMessage(message: HelperMessage, transfer: never[]): void;
}

export const buffersOf = (arrays: ArrayBufferView[]): ArrayBuffer[] =>
  arrays.map(({ buffer }) => buffer as ArrayBuffer);

/** The copy lives as long as its port is open. */
function serveRequests(instance: Instance, port: Port<RunRequest, RunResponse>): void {
  port.onmessage = ({ data: { plan, inputs } }) => {
    try {
      const results = execute(instance, plan, inputs).map((result) => result.slice());
      port.postMessage({ results }, buffersOf(results));
    } catch (thrown) {
      port.postMessage({ error: String(thrown) }, []);
    }
  };
  port.postMessage({ results: [] }, []);
}

/** The message handler of a helper thread. */
export function createHelper(): (message: HelperMessage) => void {
  const loaded = new Map<number, { instance: Instance; thread: number }>();
  return (message) => {
    if ('copy' in message) {
      const { module, weights, port } = message.copy;
      const memory = createMemory(weights.length, false);
      new Uint8Array(memory.buffer).set(weights);
      serveRequests(instantiate(module, memory), port);
    } else if ('load' in message) {
      const { module, memory, thread } = message.load;
      loaded.set(message.id, { instance: instantiate(module, memory), thread });
    } else if ('job' in message) {
      const found = loaded.get(message.id);
      if (found) work(found.instance, message.job, found.thread);
    } else loaded.delete(message.id);
  };
}
