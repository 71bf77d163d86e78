import type {
  Arrival,
  Captured,
  DeferredResult,
  Fields,
  GraphStep,
  SerialisedError,
  StreamContext,
  Timings,
} from '@inferloom/core';
import type { Progress } from '@inferloom/store/host';
import type { BackendInfo } from './api';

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
}

export interface LoadReply {
  inputs: Fields;
  backend: BackendInfo;
  graph: GraphStep[];
  /** Deferred work would block this worker's thread, and so hold back the frames. */
  needsSecondWorker: boolean;
}

/** Makes a run one of a stream's frames. */
export interface FrameRequest {
  stream: number;
  moment: Omit<StreamContext, 'remember'>;
  arrivals: Arrival[];
}

/** Deferred work: its values, for the second worker, or a ticket for those that the first has kept. */
export interface Job {
  group: string;
  keys: string[];
  captured?: Captured[];
  ticket?: number;
}

export type DeferredReply = DeferredResult;

export interface RunReply {
  outputs: Record<string, unknown>;
  timings: Omit<Timings, 'totalMs'>;
  jobs: Job[];
}

/** comlink would strip a thrown error of its code, so errors travel as values. */
export type Reply<T> = { value: T } | { error: SerialisedError; cause?: { message: string; stack?: string } };

/** What the worker exposes through comlink. */
export interface Service {
  load(request: LoadRequest): Promise<Reply<LoadReply>>;
  run(id: number, inputs: Record<string, unknown>, frame?: FrameRequest): Promise<Reply<RunReply>>;
  runDeferred(id: number, job: Job): Promise<Reply<DeferredReply>>;
  endStream(stream: number): void;
  /** An `AbortSignal` cannot cross to a worker, so a run is stopped by its id. */
  cancel(id: number): void;
  dispose(): Promise<Reply<void>>;
}

/** What the worker posts unasked. Calls that are sent before `ready` would be lost. */
export type Notice =
  | { notice: 'ready'; lock?: string }
  | { notice: 'progress'; progress: Progress }
  | { notice: 'broken'; error: SerialisedError }
  /** Sent every second while a model is at work on the GPU, and once when none is. */
  | { notice: 'gpu'; isBusy: boolean };
