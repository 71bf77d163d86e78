// The two ways to use more than one core: threads that share a memory split each layer, and where
// memory cannot be shared, workers with a copy of the weights each take items of a batch.
import type { Compiled } from '../emit/emit';
import { type Answer, buffersOf, type Errand, type Helper, type HelperMessage, type Port } from './helper';
import { execute } from './job';

export interface Crew {
  /** The threads that work on each errand. */
  threads: number;
  /** How many errands can run at once, for a batch of this size. */
  hands(batch: number): number;
  /** Hand 0 is the calling thread, which answers at once, with results that its next errand overwrites. */
  run(errand: Errand, hand: number): Float32Array[] | Promise<Float32Array[]>;
  dispose(): void;
}

export function threadCrew(compiled: Compiled, helpers: Helper[], id: number): Crew {
  const { module, memory } = compiled;
  const tell = (message: (thread: number) => HelperMessage): void => {
    for (const [index, helper] of helpers.entries()) helper.postMessage(message(index + 1), []);
  };
  tell((thread) => ({ id, load: { module, memory, thread } }));
  return {
    threads: helpers.length + 1,
    hands: () => 1,
    run: ({ plan, input }) => execute(compiled, plan, input, (job) => tell(() => ({ id, job }))),
    dispose: () => tell(() => ({ id, unload: true })),
  };
}

/** A helper's copy of a network. */
class Copy {
  readonly #port: Port<Answer, Errand>;
  readonly #waiting: ((answer: Answer) => void)[] = [];

  constructor({ module, memory, free }: Compiled, helper: Helper, onReady: () => void) {
    const { port1, port2 } = new MessageChannel();
    const weights = new Uint8Array(memory.buffer.slice(0, free));
    const port = port2 as unknown as Port<Errand, Answer>;
    helper.postMessage({ copy: { module, weights, port } }, [weights.buffer, port] as never[]);
    this.#port = port1 as unknown as Port<Answer, Errand>;
    this.#port.onmessage = ({ data }) => (this.#waiting.shift() ?? onReady)(data);
  }

  async run({ plan, input }: Errand): Promise<Float32Array[]> {
    const copies = input.map((bytes) => bytes.slice());
    this.#port.postMessage({ plan, input: copies }, buffersOf(copies));
    const answer = await new Promise<Answer>((resolve) => this.#waiting.push(resolve));
    if ('error' in answer) throw new WebAssembly.RuntimeError(`A helper failed: ${answer.error}`);
    return answer.results;
  }

  close(): void {
    this.#port.close();
    for (const resolve of this.#waiting.splice(0)) resolve({ error: 'the model was disposed of.' });
  }
}

/** A helper gets its copy at the first batch that could use it, and no run waits for that. */
export function workerCrew(compiled: Compiled, workers: number, helperAt: (index: number) => Helper): Crew {
  const [copies, ready]: [Copy[], Copy[]] = [[], []];
  let isDisposed = false;
  return {
    threads: 1,
    hands(batch) {
      if (isDisposed) return 1;
      while (copies.length + 1 < Math.min(workers, batch)) {
        const copy: Copy = new Copy(compiled, helperAt(copies.length), () => ready.push(copy));
        copies.push(copy);
      }
      return ready.length + 1;
    },
    run: (errand, hand) => ready[hand - 1]?.run(errand) ?? execute(compiled, errand.plan, errand.input),
    dispose() {
      isDisposed = true;
      for (const copy of copies) copy.close();
    },
  };
}
