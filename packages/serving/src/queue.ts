import { failure } from '@inferloom/core/errors';
import type { HostCall, HostCalls } from '@inferloom/runtime/hosting/protocol';
import type { Slot, Workers } from './worker-pool';

interface Job {
  call: HostCall;
  /** Of its body. */
  bytes: number;
  resolve(reply: never): void;
  reject(error: unknown): void;
  onStart(): void;
  cancel?(): void;
}

export interface Capacity {
  maxQueue: number;
  /** For all pipelines together. A queue takes no more once it has half. */
  maxHeldBytes: number;
  maxBatch: number;
  /** A fixed number of requests in each worker's hands, in place of the measured one. */
  concurrency?: number;
}

/**
 * A worker is given the requests that it can finish in about this long. Quick ones then go in large batches, and slow
 * ones stay in the queue, where they go to whichever worker is free first and cost nothing to cancel.
 */
const IN_HAND_MS = 100;
/** One is decoded while another runs. */
const LEAST_IN_HAND = 2;
const SMOOTHING = 0.1;

/** One pipeline's queue, in front of its workers. */
export class Pool {
  readonly #workers: Workers;
  readonly #capacity: Capacity;
  readonly #queue: Job[] = [];
  #queuedBytes = 0;
  /** A worker's time for one request, with what batching saves. */
  #msEach: number | undefined;

  constructor(workers: Workers, capacity: Capacity) {
    this.#workers = workers;
    this.#capacity = capacity;
  }

  get load(): { workers: number; running: number; waiting: number } {
    const { live } = this.#workers;
    return {
      workers: live.length,
      running: live.reduce((sum, { inHand }) => sum + inHand, 0),
      waiting: this.#queue.length,
    };
  }

  /** About how long the queue will take to empty. */
  get backlogMs(): number {
    return (this.#queue.length * (this.#msEach ?? 0)) / Math.max(1, this.#workers.live.length);
  }

  /** Throws when one more request would be refused, so that its body need not be read. */
  checkRoom(): void {
    const { maxQueue, maxHeldBytes } = this.#capacity;
    if (this.#queue.length < maxQueue && this.#queuedBytes < maxHeldBytes / 2) return;
    throw failure('overloaded', `${this.#queue.length} requests are waiting already.`, 'Try again later.');
  }

  /** After `cancel`, a request that has not started never does, and `reply` may stay pending. */
  submit<Kind extends keyof HostCalls>(
    call: HostCall<Kind>,
    bytes: number,
    onStart: () => void,
  ): { reply: Promise<HostCalls[Kind][1]>; cancel(): void } {
    this.checkRoom();
    let job: Job;
    const reply = new Promise<HostCalls[Kind][1]>((resolve, reject) => {
      job = { call: call as HostCall, bytes, resolve, reject, onStart };
      this.#queue.push(job);
      this.#queuedBytes += bytes;
    });
    this.dispatch();
    return { reply, cancel: () => this.#cancel(job) };
  }

  #cancel(job: Job): void {
    const place = this.#queue.indexOf(job);
    if (place < 0) job.cancel?.();
    else this.#takeOut(place);
  }

  #takeOut(place: number): void {
    this.#queuedBytes -= this.#queue.splice(place, 1)[0]?.bytes ?? 0;
  }

  dispatch(): void {
    const { maxBatch, concurrency } = this.#capacity;
    const measured = Math.max(LEAST_IN_HAND, Math.floor(IN_HAND_MS / (this.#msEach ?? IN_HAND_MS)));
    const most = concurrency ?? Math.min(maxBatch, measured);
    for (let job = this.#queue[0]; job; job = this.#queue[0]) {
      const slot = this.#workers.live.reduce<Slot | undefined>(
        (best, each) => (best && best.inHand <= each.inHand ? best : each),
        undefined,
      );
      if (slot && slot.inHand < most) {
        this.#start(job, slot);
      } else if (this.#workers.isDown) {
        job.reject(
          failure('server-unavailable', 'The pipeline has no worker, and none will start.', "See the server's log."),
        );
      } else {
        this.#workers.grow();
        return;
      }
      this.#takeOut(0);
    }
  }

  #start(job: Job, slot: Slot): void {
    const startedAt = performance.now();
    const { reply, cancel } = slot.worker.call(job.call);
    job.onStart();
    job.cancel = cancel;
    slot.inHand++;
    const finish = (isSample: boolean): void => {
      const now = performance.now();
      const ms = now - Math.max(startedAt, slot.answeredAt);
      if (isSample) this.#msEach = (this.#msEach ?? ms) * (1 - SMOOTHING) + ms * SMOOTHING;
      job.cancel = undefined;
      slot.answeredAt = now;
      slot.inHand--;
      // Looking at them is what replaces one that has died.
      if (!slot.worker.isOpen) void this.#workers.live;
      this.dispatch();
    };
    reply.then(
      (value) => {
        finish(true);
        job.resolve(value as never);
      },
      (error) => {
        finish(false);
        job.reject(error);
      },
    );
  }
}
