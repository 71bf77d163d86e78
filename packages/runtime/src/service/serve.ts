import { type Fields, failure, type LoadedPlan, locate } from '@inferloom/core';
import { type Endpoint, expose } from 'comlink';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Notice, Reply, Service } from '../protocol';
import { readInputs } from './inputs';
import { loadPrepared } from './models';
import type { Platform } from './platform';
import { prepare } from './prepare';

interface Served {
  pipeline: LoadedPlan;
  inputs: Fields;
  base: string;
  admit: LimitFunction;
}

/** Serves one pipeline to the handle at the other end. `lock` names a Web Lock that lasts as long as the worker. */
export function serve(platform: Platform, endpoint: Endpoint, lock?: string): void {
  const post = (notice: Notice): void => endpoint.postMessage(notice);
  const running = new Map<number, AbortController>();
  let served: Served | undefined;

  const service: Service = {
    load: (request) =>
      reply(async () => {
        const prepared = await prepare(request, platform);
        const { pipeline, backend } = await loadPrepared(prepared, platform, (progress) =>
          post({ notice: 'progress', progress }),
        );
        const { inputs } = prepared.plan;
        served = { pipeline, inputs, base: request.base, admit: pLimit(prepared.settings.concurrency) };
        return { inputs, backend };
      }),

    run(id, given) {
      const { pipeline, inputs, base, admit } = served as Served;
      const stop = new AbortController();
      const { signal } = stop;
      running.set(id, stop);
      // Decoding waits its turn too, or a burst of photos would all be in memory at once.
      const work = async () => {
        signal.throwIfAborted();
        const start = performance.now();
        const values = await readInputs(given, inputs, { platform, base, signal });
        const inputsMs = performance.now() - start;
        const { outputs, timings } = await pipeline.run(values, signal);
        return { outputs, timings: { inputsMs, ...timings } };
      };
      return reply(() => admit(work)).finally(() => running.delete(id));
    },

    cancel: (id) => running.get(id)?.abort(),

    dispose: () =>
      reply(async () => {
        for (const stop of running.values()) stop.abort();
        await served?.pipeline.dispose();
      }),
  };
  expose(service, endpoint);
  post({ notice: 'ready', lock });
}

async function reply<T>(work: () => Promise<T>): Promise<Reply<T>> {
  try {
    return { value: await work() };
  } catch (thrown) {
    const error = locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.');
    // After a trap, a WASM instance cannot be trusted. Dying makes the handle start a fresh worker.
    if (error.cause instanceof WebAssembly.RuntimeError) {
      setTimeout(() => {
        throw failure('worker-failed', error.reason, error.remedy);
      });
    }
    const cause = error.cause instanceof Error ? { message: error.cause.message, stack: error.cause.stack } : undefined;
    return { error: error.toJSON(), cause };
  }
}
