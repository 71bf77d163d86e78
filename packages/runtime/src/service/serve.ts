import { failure, type InferloomError, locate } from '@inferloom/core';
import { type Endpoint, expose } from 'comlink';
import type { Notice, Reply, Service } from '../protocol';
import type { Platform } from './platform';
import { WorkerPipeline } from './worker-pipeline';

/** Serves one pipeline to the handle at the other end. `lock` names a Web Lock that lasts as long as the worker. */
export function serve(platform: Platform, endpoint: Endpoint, lock?: string): void {
  const post = (notice: Notice): void => endpoint.postMessage(notice);
  const running = new Map<number, AbortController>();
  let served: WorkerPipeline | undefined;

  /** Asks to be replaced. Everything that is pending rejects with this error. */
  const giveUp = (error: InferloomError): void => post({ notice: 'broken', error: error.toJSON() });

  async function reply<T>(work: () => Promise<T>): Promise<Reply<T>> {
    try {
      return { value: await work() };
    } catch (thrown) {
      const lost = await served?.findLoss();
      const error = lost ?? locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.');
      // After a trap, a WASM instance cannot be trusted.
      if (error.cause instanceof WebAssembly.RuntimeError)
        giveUp(failure('worker-failed', error.reason, 'The next run starts a new worker.'));
      const cause =
        error.cause instanceof Error ? { message: error.cause.message, stack: error.cause.stack } : undefined;
      return { error: error.toJSON(), cause };
    }
  }

  function cancellable<T>(
    id: number,
    work: (pipeline: WorkerPipeline, signal: AbortSignal) => Promise<T>,
  ): Promise<Reply<T>> {
    const stop = new AbortController();
    running.set(id, stop);
    return reply(() => work(served as WorkerPipeline, stop.signal)).finally(() => running.delete(id));
  }

  const service: Service = {
    load: (request) =>
      reply(async () => {
        const [pipeline, loaded] = await WorkerPipeline.load(request, platform, {
          onProgress: (progress) => post({ notice: 'progress', progress }),
          onLost: giveUp,
        });
        served = pipeline;
        return loaded;
      }),
    run: (id, inputs, frame) => cancellable(id, (pipeline, signal) => pipeline.run(inputs, frame, signal)),
    runDeferred: (id, job) => cancellable(id, (pipeline, signal) => pipeline.runDeferred(job, signal)),
    cancel: (id) => running.get(id)?.abort(),
    endStream: (id) => served?.endStream(id),
    dispose: () =>
      reply(async () => {
        for (const stop of running.values()) stop.abort();
        await served?.dispose();
      }),
  };
  expose(service, endpoint);
  post({ notice: 'ready', lock });
}
