import type { Fields, SerialisedError, Timings } from '@inferloom/core';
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
}

export interface LoadReply {
  inputs: Fields;
  backend: BackendInfo;
}

export interface RunReply {
  outputs: Record<string, unknown>;
  timings: Omit<Timings, 'totalMs'>;
}

/** comlink would strip a thrown error of its code, so errors travel as values. */
export type Reply<T> = { value: T } | { error: SerialisedError; cause?: { message: string; stack?: string } };

/** What the worker exposes through comlink. */
export interface Service {
  load(request: LoadRequest): Promise<Reply<LoadReply>>;
  run(id: number, inputs: Record<string, unknown>): Promise<Reply<RunReply>>;
  /** An `AbortSignal` cannot cross to a worker, so a run is stopped by its id. */
  cancel(id: number): void;
  dispose(): Promise<Reply<void>>;
}

/** What the worker posts unasked. Calls that are sent before `ready` would be lost. */
export type Notice = { notice: 'ready'; lock?: string } | { notice: 'progress'; progress: Progress };
