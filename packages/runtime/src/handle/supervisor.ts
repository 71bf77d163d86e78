import { GPU_REFUSED, InferloomError, locate } from '@inferloom/core/errors';
import type { LoadReply, LoadRequest } from '../protocol';
import { Connection, type Listeners, type StartWorker } from './connection';

export interface Watchers extends Listeners {
  onRestart?(error: InferloomError): void;
}

/** How long steps get to release what they hold before the worker is ended regardless. */
const DISPOSE_MS = 2000;

/** Keeps one worker loaded with one request, and starts another when it has died. */
export class Supervisor {
  /** What the latest load replied. */
  loaded: LoadReply | undefined;
  /** Counts the workers that were replaced. */
  epoch = -1;
  readonly #start: StartWorker;
  readonly #request: () => LoadRequest;
  readonly #watchers: Watchers;
  #current: { connection: Connection; ready: Promise<Connection> } | undefined;
  #closed: { error: unknown } | undefined;
  #gpuFailure: string | undefined;

  constructor(start: StartWorker, request: () => LoadRequest, watchers: Watchers) {
    this.#start = start;
    this.#request = request;
    this.#watchers = watchers;
  }

  /** A worker that has loaded the pipeline. */
  async connect(): Promise<Connection> {
    if (this.#closed) throw this.#closed.error;
    if (this.#current?.connection.isOpen) return this.#current.ready;
    const crash = this.#current?.connection.endedWith;
    if (crash instanceof InferloomError && crash.reason.startsWith(GPU_REFUSED)) this.#gpuFailure = crash.reason;
    const connection = new Connection(this.#start, {
      ...this.#watchers,
      onBackend: (backend) => Object.assign(this.loaded ?? {}, { backend }),
    });
    this.#current = { connection, ready: this.#load(connection) };
    this.epoch++;
    // In a task of its own, so that a listener which throws does not fail the run.
    if (crash instanceof InferloomError) queueMicrotask(() => this.#watchers.onRestart?.(crash));
    return this.#current.ready;
  }

  async #load(connection: Connection): Promise<Connection> {
    try {
      const request = {
        isLater: !!this.loaded,
        configText: this.loaded?.configText,
        gpuFailure: this.#gpuFailure,
        ...this.#request(),
      };
      this.loaded = await connection.call('load', request).reply;
      return connection;
    } catch (thrown) {
      // Only a value that cannot be cloned fails outside the worker.
      const error = locate(
        thrown,
        {},
        'invalid-config',
        "A config is plain data: put your steps in the worker's module.",
      );
      await connection.close(error);
      throw error;
    }
  }

  /** Waits for the models that an early load left. */
  async finishLoading(): Promise<void> {
    const connection = await this.connect();
    if (this.loaded?.isLoading) this.loaded = await connection.call('finishLoading').reply;
  }

  /** Ends the worker at once. What is pending, and what comes later, rejects with this error. */
  async close(error: unknown): Promise<void> {
    this.#closed ??= { error };
    await this.#current?.connection.close(error);
  }

  /** Lets the steps and models release what they hold first. */
  async dispose(error: unknown): Promise<void> {
    this.#closed ??= { error };
    const timer = setTimeout(() => this.close(error), DISPOSE_MS);
    await this.#current?.connection.tell('dispose');
    clearTimeout(timer);
    await this.close(error);
  }
}
