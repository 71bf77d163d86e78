import { InferloomError, locate, mapValues, type Session } from '@inferloom/core';
import { type Endpoint, expose, wrap } from 'comlink';
import type { ArgumentsOf, ResultOf } from '../calls';
import { IdMap } from '../id-map';
import type { Client, ErrorReply, Method, Notice, PipelineCalls, Reply } from '../protocol';
import { workerFailure } from '../worker-failure';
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

  async function replyToFailure(thrown: unknown): Promise<ErrorReply> {
    const error =
      (await devices.findLoss()) ?? locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.');
    const fatal = platform.findFatal?.(error);
    if (fatal) requestRestart(fatal);
    if (error.code === 'device-lost') requestRestart(error);
    // After a trap, a WASM instance cannot be trusted.
    if (error.cause instanceof WebAssembly.RuntimeError) requestRestart(workerFailure(error.reason));
    return errorReplyOf(fatal ?? error);
  }

  const toMethod =
    (handle: Handler<never, unknown>): Method =>
    async (id, argument): Promise<Reply<unknown>> => {
      const stop = spare.pop() ?? new AbortController();
      running.add(id, stop);
      try {
        const value = await handle(current as WorkerPipeline, argument as never, stop.signal);
        if (!stop.signal.aborted) spare.push(stop);
        return { value };
      } catch (thrown) {
        return replyToFailure(thrown);
      } finally {
        running.take(id);
      }
    };

  const own: Handlers<PipelineCalls> = {
    async load(_, request) {
      const onOpen = (model: Session): Promise<void> => devices.watch(model);
      current = await WorkerPipeline.load(request, platform, { post, askToken, onOpen });
      return current.report();
    },
    finishLoading: (pipeline) => pipeline.finishLoading(),
    run: (pipeline, { inputs, frame, traceId }, signal) => pipeline.run(inputs, frame, signal, { traceId }),
    takeTrace: (pipeline, id) => pipeline.traces.take(id),
    runDeferred: (pipeline, job, signal) => pipeline.runDeferred(job, signal),
    endStream: (pipeline, id) => pipeline.streams.end(id),
    cancel: (_, id) => running.get(id)?.abort(),
    async dispose() {
      for (const stop of running.values()) stop.abort();
      await current?.dispose();
    },
  };
  expose(mapValues<Handler<never, unknown>, Method>({ ...own, ...calls }, toMethod), endpoint);
  post({ notice: 'ready', lock });
  return requestRestart;
}
