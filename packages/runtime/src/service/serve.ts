import { failure, InferloomError, locate } from '@inferloom/core';
import { type Endpoint, expose, wrap } from 'comlink';
import type { ArgumentsOf, ResultOf } from '../hosting/protocol';
import { IdMap } from '../id-map';
import type { Client, ErrorReply, Notice, Reply, Service } from '../protocol';
import { Devices } from './devices';
import type { Platform } from './platform';
import { WorkerPipeline } from './worker-pipeline';

type Handler<Argument, Result> = (
  pipeline: WorkerPipeline,
  argument: Argument,
  signal: AbortSignal,
) => Result | Promise<Result>;

/** The worker's side of some calls. */
export type Handlers<Calls> = { [Name in keyof Calls]: Handler<ArgumentsOf<Calls[Name]>[0], ResultOf<Calls[Name]>> };

interface Extras {
  /** Names a Web Lock that lasts as long as the worker. */
  lock?: string;
  /** More calls to expose, such as a server's. A page has no use for their code. */
  calls?: Record<string, Handler<never, unknown>>;
}

/** Asks for the worker to be replaced. Everything that is pending rejects with this error. */
type RequestRestart = (error: InferloomError) => void;

function errorReplyOf(error: InferloomError): ErrorReply {
  const cause = error.cause instanceof Error ? { message: error.cause.message, stack: error.cause.stack } : undefined;
  return { error: error.toJSON(), cause };
}

/** Serves one pipeline to the handle at the other end. */
export function serve(platform: Platform, endpoint: Endpoint, { lock, calls = {} }: Extras = {}): RequestRestart {
  const post = (notice: Notice): void => endpoint.postMessage(notice);
  const client = wrap<Client>(endpoint);
  const running = new IdMap<AbortController>();
  /** Reused, since making one costs as much as a small run. Steps get a signal of their own, so none keeps these. */
  const spare: AbortController[] = [];
  let current: WorkerPipeline | undefined;

  const requestRestart: RequestRestart = (error) => post({ notice: 'broken', ...errorReplyOf(error) });
  const devices = new Devices(requestRestart);

  async function askToken(): Promise<string> {
    const token = await client.token();
    if ('error' in token) throw InferloomError.fromJSON(token.error);
    return token.value;
  }

  async function reply<T>(work: () => T | Promise<T>): Promise<Reply<T>> {
    try {
      return { value: await work() };
    } catch (thrown) {
      const error =
        (await devices.findLoss()) ?? locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.');
      const lasting = platform.findLasting?.(error);
      if (lasting) requestRestart(lasting);
      if (error.code === 'device-lost') requestRestart(error);
      // After a trap, a WASM instance cannot be trusted.
      if (error.cause instanceof WebAssembly.RuntimeError)
        requestRestart(failure('worker-failed', error.reason, 'The next run starts a new worker.'));
      return errorReplyOf(lasting ?? error);
    }
  }

  /** Runs work that `cancel(id)` can abort. */
  async function cancellable<T>(
    id: number,
    work: (pipeline: WorkerPipeline, signal: AbortSignal) => T | Promise<T>,
  ): Promise<Reply<T>> {
    const stop = spare.pop() ?? new AbortController();
    running.add(id, stop);
    const result = await reply(() => work(current as WorkerPipeline, stop.signal));
    running.take(id);
    if ('value' in result && !stop.signal.aborted) spare.push(stop);
    return result;
  }

  const service: Service = {
    load: (request) =>
      reply(async () => {
        current = await WorkerPipeline.load(request, platform, {
          post,
          askToken,
          onOpen: (model) => devices.watch(model),
        });
        return current.report();
      }),
    finishLoading: () => reply(() => (current as WorkerPipeline).finishLoading()),
    run: (id, inputs, frame) => cancellable(id, (pipeline, signal) => pipeline.run(inputs, frame, signal)),
    runDeferred: (id, job) => cancellable(id, (pipeline, signal) => pipeline.runDeferred(job, signal)),
    cancel: (id) => running.get(id)?.abort(),
    endStream: (id) => current?.endStream(id),
    dispose: () =>
      reply(async () => {
        for (const stop of running.values()) stop.abort();
        await current?.dispose();
      }),
  };
  for (const [name, handle] of Object.entries(calls)) {
    const call = (id: number, argument: never) =>
      cancellable(id, (pipeline, signal) => handle(pipeline, argument, signal));
    Object.assign(service, { [name]: call });
  }
  expose(service, endpoint);
  post({ notice: 'ready', lock });
  return requestRestart;
}
