// A model starts on the CPU, so that its first result waits for no GPU. If it is then used and slow, it is opened on the
// GPU in the background, and real inputs run on both. It moves once the GPU has given the same results in less time.

import { InferloomError, reasonOf, type Session, type Tensors, toMemory } from '@inferloom/core';
import { relativeError } from '@inferloom/graph/tensor/compare';
import pLimit from 'p-limit';
import type { Opened } from './opened';

/** The first runs are slow whatever the model, so the GPU is considered only after this many, or this much time. */
const [WARM_UP_RUNS, WARM_UP_MS] = [4, 500];
/** A GPU's first runs are slow too. A trial ends early once the GPU has won, or has cost this much. */
const [FEWEST_PAIRS, MOST_PAIRS, BUDGET_MS] = [3, 8, 2000];
/** The GPU must take less than this share of the time, so that noise does not decide. */
const MARGIN = 0.9;
/** As a share of an output's length, for a session that does not say. */
const MOST_ERROR = 0.01;

type Run = Session['run'];

/** A run on the CPU blocks the thread, and would count against whichever model is waiting for the GPU. */
const pairs = pLimit(1);
const betweenPairs = <T>(work: () => Promise<T>): Promise<T> => (pairs.activeCount > 0 ? pairs(work) : work());

async function timed(work: () => Promise<Tensors>): Promise<[Tensors, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

/** The runs of a trial. Each shape counts with its best times, as often as it came. */
class Times {
  pairs = 0;
  spentMs = 0;
  readonly #shapes = new Map<string, { cpu: number; gpu: number; count: number }>();

  add(inputs: Tensors, cpuMs: number, gpuMs: number): void {
    const key = JSON.stringify(Object.values(inputs).map(({ shape }) => shape));
    const { cpu = cpuMs, gpu = gpuMs, count = 0 } = this.#shapes.get(key) ?? {};
    this.#shapes.set(key, { cpu: Math.min(cpu, cpuMs), gpu: Math.min(gpu, gpuMs), count: count + 1 });
    if (this.pairs++ > 0) this.spentMs += gpuMs;
  }

  mean(side: 'cpu' | 'gpu'): number {
    return [...this.#shapes.values()].reduce((sum, each) => sum + each[side] * each.count, 0) / this.pairs;
  }
}

/** The CPU's session stays open, and takes any run that the GPU fails. */
export function onTrial<Gpu extends { quickMs?: number }>(
  cpu: Opened,
  gpus: Gpu[],
  openOn: (gpus: Gpu[]) => Promise<Opened>,
): Opened {
  const [recent, times] = [[] as number[], new Times()];
  const place = cpu.backend.name === 'wasm' ? 'WASM' : cpu.backend.name;
  let [runs, usedMs] = [0, 0];
  let open: typeof openOn | undefined = openOn;
  let opening: Promise<unknown> | undefined;
  let gpu: Opened | undefined;
  let run: Run = beforeTrial;

  const runHere: Run = async (inputs, ...rest) => cpu.session.run(await toMemory(inputs), ...rest);
  const onCpu: Run = (...given) => betweenPairs(() => runHere(...given));

  async function stay(why: string): Promise<void> {
    const closing = gpu?.session.dispose();
    [gpu, run] = [undefined, onCpu];
    opened.onMove?.({ ...cpu, backend: { ...cpu.backend, reason: `Not webgpu: ${why} ${cpu.backend.reason}` } });
    await closing;
  }

  async function beforeTrial(...given: Parameters<Run>): Promise<Tensors> {
    const [outputs, ms] = await betweenPairs(() => timed(() => runHere(...given)));
    [runs, usedMs] = [runs + 1, usedMs + ms];
    recent.splice(0, recent.push(ms) - 3);
    const usualMs = recent.toSorted((a, b) => a - b)[(recent.length - 1) >> 1] as number;
    const worthwhile = gpus.filter(({ quickMs = 0 }) => usualMs >= quickMs);
    if (open && worthwhile.length > 0 && (runs >= WARM_UP_RUNS || usedMs >= WARM_UP_MS)) {
      opening = open(worthwhile).then(
        (found) => ([gpu, run] = [found, inTrial]),
        (thrown) => stay(reasonOf(thrown)),
      );
      // It holds the model's file.
      open = undefined;
    }
    return outputs;
  }

  function inTrial(...[inputs, wanted, signal, given = []]: Parameters<Run>): Promise<Tensors> {
    return pairs(async () => {
      // It may have been settled while this run waited.
      if (run !== inTrial) return runHere(inputs, wanted, signal);
      const tried = gpu as Opened;
      // Filtered outputs are quicker to fetch, and cannot be compared, so the two kinds of run take turns.
      const filters = times.pairs % 2 ? given : [];
      const [found, gpuMs] = await timed(() => tried.session.run(inputs, wanted, undefined, filters)).catch(
        (thrown) => [reasonOf(thrown), 0] as const,
      );
      const [expected, cpuMs] = await timed(() => runHere(inputs, wanted, signal));
      times.add(inputs, cpuMs, gpuMs);
      await (typeof found === 'string' ? stay(found) : judge(tried, found, filters.length > 0 ? {} : expected));
      return expected;
    });
  }

  async function judge(tried: Opened, found: Tensors, expected: Tensors): Promise<void> {
    const { mostError = MOST_ERROR, batched } = tried.session;
    for (const [name, { data }] of Object.entries(expected)) {
      const error = relativeError((found[name]?.data ?? []) as Float32Array, data as Float32Array);
      if (error > mostError)
        return stay(`Its output "${name}" differs there by ${error.toPrecision(2)} of its length.`);
    }
    if (cpu.session.batched && !batched) return stay('It takes no batches there.');
    const [gpuMs, cpuMs] = [times.mean('gpu'), times.mean('cpu')];
    const reason = `It takes ${gpuMs.toFixed(1)} ms on the GPU, and ${cpuMs.toFixed(1)} ms on ${place}.`;
    const isOver = times.pairs >= MOST_PAIRS || times.spentMs > BUDGET_MS;
    if (gpuMs >= MARGIN * cpuMs) return isOver ? stay(reason) : undefined;
    if (times.pairs < FEWEST_PAIRS && !isOver) return;
    run = onGpu;
    opened.onMove?.({ ...tried, backend: { ...tried.backend, reason } });
  }

  async function onGpu(...given: Parameters<Run>): Promise<Tensors> {
    try {
      return await (gpu as Opened).session.run(...given);
    } catch (thrown) {
      given[2]?.throwIfAborted();
      // If this fails too, the fault is the input's, or its pictures were lost with the device.
      const outputs = await onCpu(...given);
      const isTooLarge = thrown instanceof InferloomError && thrown.code === 'over-limit';
      if (gpu && !isTooLarge) await stay(reasonOf(thrown));
      return outputs;
    }
  }

  const opened: Opened = {
    backend: { ...cpu.backend, reason: `${cpu.backend.reason} It moves to the GPU if that proves faster.` },
    isOnTrial: true,
    session: {
      ...cpu.session,
      takesImages: true,
      run: (...given) => run(...given),
      async dispose() {
        open = undefined;
        await opening;
        await Promise.all([cpu.session.dispose(), gpu?.session.dispose()]);
      },
    },
  };
  return opened;
}
