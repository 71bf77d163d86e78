import { failure } from '@inferloom/core/errors';
import type { HostedWorker, PendingCall } from '@inferloom/runtime/hosting/protocol';
import type { Limits } from './limits';
import { overloaded } from './status';
import type { Slot, WorkerPool } from './worker-pool';

interface Job {
  bodyBytes: number;
  send(worker: HostedWorker): PendingCall<unknown>;
  resolve(reply: never): void;
  reject(error: unknown): void;
  cancel?(): void;
}

/**
 * A worker is given the requests that it can finish in about this long. Quick ones then go in large batches, and slow
 * ones stay in the queue, where they go to whichever worker is free first and cost nothing to cancel.
 */
const IN_FLIGHT_MS = 100;
/** One is decoded while another runs. */
const MIN_IN_FLIGHT = 2;
const SMOOTHING = 0.1;

/** One pipeline's queue, in front of its workers. */
export class RequestQueue {
  readonly #workers: WorkerPool;
  readonly #limits: Limits;
  readonly #concurrency: number | undefined;
  readonly #jobs: Job[] = [];
  #queuedBytes = 0;
  /** A moving average of a worker's time for one request, with what batching saves. */
  #msEach: number | undefined;

  /** `concurrency` fixes the number of requests in flight on each worker, in place of the measured one. */
  constructor(workers: WorkerPool, limits: Limits, concurrency?: number) {
    this.#workers = workers;
    this.#limits = limits;
    this.#concurrency = concurrency;
  }

  get load(): { workers: number; running: number; waiting: number } {
    const { live } = this.#workers;
    const running = live.reduce((sum, { inFlight }) => sum + inFlight, 0);
    return { workers: live.length, running, waiting: this.#jobs.length };
  }

  /** About how long the queue will take to empty. */
  get backlogMs(): number {
    return (this.#jobs.length * (this.#msEach ?? 0)) / Math.max(1, this.#workers.live.length);
  }

  /** Throws if the queue is full, so that a request's body need not be read. One queue may use half of the memory. */
  checkCapacity(): void {
    const { maxQueue, maxHeldBytes } = this.#limits;
    if (this.#jobs.length < maxQueue && this.#queuedBytes < maxHeldBytes / 2) return;
    throw overloaded(`${this.#jobs.length} requests are waiting already.`);
  }

  /** After `cancel`, a request that has not started never does, and `reply` may stay pending. */
  submit<T>(bodyBytes: number, send: (worker: HostedWorker) => PendingCall<T>): PendingCall<T> {
    this.checkCapacity();
    let job: Job;
    const reply = new Promise<T>((resolve, reject) => {
      job = { bodyBytes, send, resolve, reject };
      this.#jobs.push(job);
      this.#queuedBytes += bodyBytes;
    });
    this.dispatch();
    return { reply, cancel: () => (this.#remove(job) ? undefined : job.cancel?.()) };
  }

  dispatch(): void {
    const measured = Math.max(MIN_IN_FLIGHT, Math.floor(IN_FLIGHT_MS / (this.#msEach ?? IN_FLIGHT_MS)));
    const maxInFlight = this.#concurrency ?? Math.min(this.#limits.maxBatch, measured);
    for (let job = this.#jobs[0]; job; job = this.#jobs[0]) {
      let slot: Slot | undefined;
      for (const each of this.#workers.live) if (each.inFlight < (slot?.inFlight ?? maxInFlight)) slot = each;
      if (!slot && !this.#workers.isDown) return void this.#workers.grow();
      this.#remove(job);
      const reason = 'The pipeline has no worker, and none will start.';
      if (slot) void this.#run(job, slot).then(job.resolve, job.reject);
      else job.reject(failure('server-unavailable', reason, "See the server's log."));
    }
  }

  #remove(job: Job): boolean {
    const index = this.#jobs.indexOf(job);
    if (index >= 0) this.#queuedBytes -= this.#jobs.splice(index, 1)[0]?.bodyBytes ?? 0;
    return index >= 0;
  }

  async #run(job: Job, slot: Slot): Promise<never> {
    const startedAt = performance.now();
    const { reply, cancel } = job.send(slot.worker);
    job.cancel = cancel;
    slot.inFlight++;
    try {
      const value = await reply;
      const ms = performance.now() - Math.max(startedAt, slot.lastReplyAt);
      this.#msEach = (this.#msEach ?? ms) * (1 - SMOOTHING) + ms * SMOOTHING;
      return value as never;
    } finally {
      job.cancel = undefined;
      slot.lastReplyAt = performance.now();
      slot.inFlight--;
      // Reading `live` replaces a worker that has died.
      if (!slot.worker.isOpen) void this.#workers.live;
      this.dispatch();
    }
  }
}
