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
import type { HostCall, Hosting } from './hosting/protocol';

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
export interface Refusal {
  error: SerialisedError;
  cause?: { message: string; stack?: string };
}

export type Reply<T> = { value: T } | Refusal;

/** What the worker exposes through comlink. */
export interface Service {
  load(request: LoadRequest): Promise<Reply<LoadReply>>;
  run(id: number, inputs: Record<string, unknown>, frame?: FrameRequest): Promise<Reply<RunReply>>;
  finishLoading(): Promise<Reply<LoadReply>>;
  runDeferred(id: number, job: Job): Promise<Reply<PartResult>>;
  /** Answers the notice that asks for one. */
  giveToken(id: number, token: Reply<string>): void;
  endStream(stream: number): void;
  /** An `AbortSignal` cannot cross to a worker, so a run is stopped by its id. */
  cancel(id: number): void;
  dispose(): Promise<Reply<void>>;
}

/**
 * Threads differ in their stack, so one may write a message that the other cannot read. Nothing tells whose call it was,
 * so only the worker's end can settle that.
 */
export const UNREADABLE = 'A message could not be read, as when a value is nested too deeply or memory is short.';

/** A server's calls pass comlink by, several to a message, and a `hosted` notice answers them. */
export interface HostMessage {
  calls: [id: number, call: HostCall][];
}

export type HostReply = [id: number, reply: Reply<unknown>];

/** Sent before and after each run of an offloaded step. */
export interface PlacementNotice {
  placement: Placement;
  /** This worker has a request with the step's inputs on its way. */
  isSending?: boolean;
}

/** What the worker posts unasked. Calls that are sent before `ready` would be lost. */
export type Notice =
  | { notice: 'ready'; lock?: string }
  | { notice: 'progress'; progress: Progress }
  | ({ notice: 'placement' } & PlacementNotice)
  /** The caller's token is a function, which cannot cross to a worker. */
  | { notice: 'token'; id: number }
  /** A model that was left to the server has been loaded here after all. */
  | { notice: 'backend'; backend: BackendInfo }
  | { notice: 'hosted'; replies: HostReply[] }
  /** The worker asks to be replaced. */
  | ({ notice: 'broken' } & Refusal)
  /** Sent every second while a model is at work on the GPU, and once when none is. */
  | { notice: 'gpu'; isBusy: boolean };
