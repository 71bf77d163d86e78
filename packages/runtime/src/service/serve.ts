import { failure, InferloomError, locate } from '@inferloom/core';
import { type Endpoint, expose } from 'comlink';
import { InHand } from '../id-map';
import type { Notice, Refusal, Reply, Service } from '../protocol';
import { Devices } from './devices';
import type { Platform } from './platform';
import { WorkerPipeline } from './worker-pipeline';

/** Does some work that `cancel(id)` can stop, and gives its result or its error as a value. */
export type Cancellable = <T>(
  id: number,
  work: (pipeline: WorkerPipeline, signal: AbortSignal) => Promise<T>,
) => Promise<Reply<T>>;

interface Extras {
  /** Names a Web Lock that lasts as long as the worker. */
  lock?: string;
  /** Answers a server's calls. A page has no use for that code. */
  host?(endpoint: Endpoint, cancellable: Cancellable): void;
}

/** Asks for the worker to be replaced. Everything that is pending rejects with this error. */
type GiveUp = (error: InferloomError) => void;

function refusalOf(error: InferloomError): Refusal {
  const cause = error.cause instanceof Error ? { message: error.cause.message, stack: error.cause.stack } : undefined;
  return { error: error.toJSON(), cause };
}

/** Serves one pipeline to the handle at the other end. */
export function serve(platform: Platform, endpoint: Endpoint, { lock, host }: Extras = {}): GiveUp {
  const post = (notice: Notice): void => endpoint.postMessage(notice);
  const tokenWaiters = new Map<number, (token: Reply<string>) => void>();
  let tokensAsked = 0;
  const running = new InHand<AbortController>();
  /** Making one costs as much as a small run. Steps get a signal of their own, so none of them holds these. */
  const spare: AbortController[] = [];
  let served: WorkerPipeline | undefined;

  const giveUp: GiveUp = (error) => post({ notice: 'broken', ...refusalOf(error) });
  const devices = new Devices(giveUp);

  async function askToken(): Promise<string> {
    const id = tokensAsked++;
    post({ notice: 'token', id });
    const token = await new Promise<Reply<string>>((resolve) => tokenWaiters.set(id, resolve));
    tokenWaiters.delete(id);
    if ('error' in token) throw InferloomError.fromJSON(token.error);
    return token.value;
  }

  async function reply<T>(work: () => Promise<T>): Promise<Reply<T>> {
    try {
      return { value: await work() };
    } catch (thrown) {
      const error =
        (await devices.findLoss()) ?? locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.');
      const lasting = platform.findLasting?.(error);
      if (lasting) giveUp(lasting);
      if (error.code === 'device-lost') giveUp(error);
      // After a trap, a WASM instance cannot be trusted.
      if (error.cause instanceof WebAssembly.RuntimeError)
        giveUp(failure('worker-failed', error.reason, 'The next run starts a new worker.'));
      return refusalOf(lasting ?? error);
    }
  }

  const cancellable: Cancellable = async (id, work) => {
    const stop = spare.pop() ?? new AbortController();
    running.add(id, stop);
    const result = await reply(() => work(served as WorkerPipeline, stop.signal));
    running.take(id);
    if ('value' in result && !stop.signal.aborted) spare.push(stop);
    return result;
  };

  const service: Service = {
    load: (request) =>
      reply(async () => {
        served = await WorkerPipeline.load(request, platform, {
          post,
          askToken,
          onOpen: (model) => devices.watch(model),
        });
        return served.report();
      }),
    finishLoading: () => reply(() => (served as WorkerPipeline).finishLoading()),
    giveToken: (id, token) => tokenWaiters.get(id)?.(token),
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
  host?.(endpoint, cancellable);
  post({ notice: 'ready', lock });
  return giveUp;
}
