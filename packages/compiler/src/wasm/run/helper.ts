import { createMemory, instantiate } from '../assembler/module';
import type { Plan } from '../plan/plan';
import { execute, type Job, type Machine, work } from './job';

/** Items of a batch that go through together. */
export interface Errand {
  plan: Plan;
  input: Uint8Array[];
}

/** The first answer says that the helper is ready, and each later one is for the oldest errand. */
export type Answer = { results: Float32Array[] } | { error: string };

export interface Port<In, Out> {
  onmessage: ((event: { data: In }) => void) | null;
  postMessage(message: Out, transfer: ArrayBuffer[]): void;
  close(): void;
}

/** What the engine tells its helpers. Those that share its memory never answer: the job's counters say it all. */
export type HelperMessage =
  | { id: number; load: { module: WebAssembly.Module; memory: WebAssembly.Memory; thread: number } }
  | { id: number; job: Job }
  | { id: number; unload: true }
  | { copy: { module: WebAssembly.Module; weights: Uint8Array; port: Port<Errand, Answer> } };

/** A helper thread, as its platform starts it. It ends with the worker that asked for it. */
export interface Helper {
  postMessage(message: HelperMessage, transfer: never[]): void;
}

export const buffersOf = (arrays: ArrayBufferView[]): ArrayBuffer[] =>
  arrays.map(({ buffer }) => buffer as ArrayBuffer);

function machineOf(module: WebAssembly.Module, memory: WebAssembly.Memory): Machine {
  return { functions: instantiate(module, memory), memory };
}

/** The copy lives as long as its port is open. */
function serveErrands(machine: Machine, port: Port<Errand, Answer>): void {
  port.onmessage = ({ data: { plan, input } }) => {
    try {
      const results = execute(machine, plan, input).map((result) => result.slice());
      port.postMessage({ results }, buffersOf(results));
    } catch (thrown) {
      port.postMessage({ error: String(thrown) }, []);
    }
  };
  port.postMessage({ results: [] }, []);
}

/** The message handler of a helper thread. */
export function createHelper(): (message: HelperMessage) => void {
  const loaded = new Map<number, { machine: Machine; thread: number }>();
  return (message) => {
    if ('copy' in message) {
      const { module, weights, port } = message.copy;
      const memory = createMemory(weights.length, false);
      new Uint8Array(memory.buffer).set(weights);
      serveErrands(machineOf(module, memory), port);
    } else if ('load' in message) {
      const { module, memory, thread } = message.load;
      loaded.set(message.id, { machine: machineOf(module, memory), thread });
    } else if ('job' in message) {
      const found = loaded.get(message.id);
      if (found) work(found.machine, message.job, found.thread);
    } else loaded.delete(message.id);
  };
}
