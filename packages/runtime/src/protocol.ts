import type {
  Captured,
  DeferredResult,
  Fields,
  GraphStep,
  PartResult,
  SerialisedError,
  StreamContext,
  Timings,
} from '@inferloom/core';
import type { Progress } from '@inferloom/store/host';
import type { BackendInfo, Placement } from './api';
import type { Hosting } from './hosting/protocol';
import type { Trace } from './trace/types';

/** Everything a load needs. It is sent again to the worker that replaces a dead one. */
export interface LoadRequest {
  /** A config, or the path or URL of its file. */
  config: unknown;
  /** The URL that the caller's relative paths start from. */
  base: string;
  /** Modules with the user's steps, beside those that the config lists. */
  modules: string[];
  options: unknown;
  /** For the second worker, which loads only what the deferred groups need. */
  deferredOnly?: boolean;
  /** Another worker has loaded the pipeline, and this one takes the same models from the cache. */
  isLater?: boolean;
  /** The config file as the first worker read it. It may have changed since. */
  configText?: string;
  /** Why the GPU failed the worker that this one replaces, if it refused some work. */
  gpuFailure?: string;
  /** Set when a server runs the pipeline for others. */
  hosting?: Hosting;
}

export interface LoadReply {
  inputs: Fields;
  backend: BackendInfo;
  graph: GraphStep[];
  notices: string[];
  /** Deferred work would block this worker's thread, and so hold back the frames. */
  needsSecondWorker: boolean;
  /** An early start has left some models to `finishLoading`. */
  isLoading: boolean;
  configText?: string;
}

/** Makes a run one of a stream's frames. */
export interface FrameRequest {
  stream: number;
  moment: Omit<StreamContext, 'remember' | 'isLoading'>;
  arrivals: DeferredResult[];
}

/** Deferred work: its values, for the second worker, or the id of those that the first has kept. */
export interface Job {
  group: string;
  keys: string[];
  captured?: Captured[];
  keptId?: number;
}

export interface RunReply {
  outputs: Record<string, unknown>;
  timings: Omit<Timings, 'totalMs'>;
  jobs: Job[];
}

/** comlink would strip a thrown error of its code, so errors travel as values. */
export interface ErrorReply {
  error: SerialisedError;
  cause?: { message: string; stack?: string };
}

export type Reply<T> = { value: T } | ErrorReply;

/** The calls that every worker answers. A server and packs add their own. */
export interface PipelineCalls {
  load(request: LoadRequest): LoadReply;
  finishLoading(): LoadReply;
  run(request: { inputs: Record<string, unknown>; frame?: FrameRequest; traceId?: number }): RunReply;
  /** A call of its own, since a run that fails has a trace too. */
  takeTrace(traceId: number): Trace | undefined;
  runDeferred(job: Job): PartResult;
  endStream(stream: number): void;
  /** An `AbortSignal` cannot cross to a worker, so a call is aborted by its id. */
  cancel(id: number): void;
  dispose(): void;
}

/** A call as the worker exposes it through comlink. */
export type Method = (id: number, argument: unknown) => Promise<Reply<unknown>>;

/** What the handle exposes to its worker, through comlink on the same endpoint. */
export interface Client {
  /** The caller's token is a function, which cannot be sent to a worker. */
  token(): Promise<Reply<string>>;
}

/** Sent before and after each run of an offloaded step. */
export interface PlacementNotice {
  placement: Placement;
  /** This worker has a request with the step's inputs on its way. */
  isSending?: boolean;
}

/** One-way events from the worker. Calls that are sent before `ready` would be lost. */
export type Notice =
  | { notice: 'ready'; lock?: string }
  | { notice: 'progress'; progress: Progress }
  | ({ notice: 'placement' } & PlacementNotice)
  | { notice: 'send'; bytes: number }
  /** A model that was left to the server has been loaded here after all. */
  | { notice: 'backend'; backend: BackendInfo }
  /** The worker asks to be replaced. */
  | ({ notice: 'broken' } & ErrorReply)
  /** Sent every second while a model is at work on the GPU, and once when none is. */
  | { notice: 'gpu'; isBusy: boolean };
