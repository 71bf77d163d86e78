import { reasonOf } from '@inferloom/core/errors';
import type { HostedWorker } from '@inferloom/runtime/hosting/protocol';
import type { ServerEvent } from './events';

export interface Slot {
  worker: HostedWorker;
  inFlight: number;
  lastReplyAt: number;
}

interface Owner {
  start(): Promise<HostedWorker>;
  /** A worker has started, or has failed to. */
  onChange(): void;
  onEvent(event: Omit<ServerEvent, 'pipeline'>): void;
}

/** After a failed start, none is tried for this long. */
const BACKOFF_MS = 2000;
/** A worker that was added under load ends after idling for between one and two of these. */
const IDLE_MS = 60_000;

/** The workers of one pipeline. It replaces dead ones, grows while all are busy, and shrinks when they are idle. */
export class WorkerPool {
  max = 1;
  readonly #owner: Owner;
  readonly #starting = new Set<Promise<void>>();
  #min = 0;
  #slots: Slot[] = [];
  #startError: string | undefined;
  #retryAt = 0;
  #isClosed = false;
  #shrinkTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  /** Reading this also replaces the workers that have died. */
  get live(): readonly Slot[] {
    for (const slot of this.#slots) {
      if (slot.worker.isOpen) continue;
      this.#slots = this.#slots.filter((other) => other !== slot);
      if (!this.#isClosed) this.#owner.onEvent({ event: 'worker-died', message: reasonOf(slot.worker.endedWith) });
    }
    if (this.#slots.length + this.#starting.size < this.#min) this.#startInBackground();
    return this.#slots;
  }

  /** No worker is alive or starting, and a request would not start one. */
  get isDown(): boolean {
    const startsOnDemand = this.#min === 0 && performance.now() >= this.#retryAt;
    return this.live.length === 0 && this.#starting.size === 0 && !startsOnDemand;
  }

  /** Why there is no worker, if the last one failed to start. */
  get fault(): string | undefined {
    return this.live.length === 0 ? this.#startError : undefined;
  }

  /** Starts workers until there are `count`, and keeps that many. If one fails to start, the pool is closed. */
  async fill(count: number): Promise<void> {
    const results = await Promise.allSettled(Array.from({ length: count - this.#slots.length }, () => this.#add()));
    this.#min = count;
    const failed = results.find((result) => result.status === 'rejected');
    if (!failed) return;
    await this.close();
    throw failed.reason;
  }

  grow(): void {
    if (this.#starting.size === 0 && this.#slots.length < this.max) this.#startInBackground();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#starting);
    clearTimeout(this.#shrinkTimer);
    await Promise.all(this.#slots.map(({ worker }) => worker.dispose()));
  }

  async #add(): Promise<void> {
    const worker = await this.#owner.start();
    this.#slots.push({ worker, inFlight: 0, lastReplyAt: performance.now() });
    this.#startError = undefined;
  }

  #startInBackground(): void {
    if (this.#isClosed || performance.now() < this.#retryAt) return;
    const starting = this.#add()
      .catch(({ message }: Error) => {
        this.#retryAt = performance.now() + BACKOFF_MS;
        this.#startError = message;
        this.#owner.onEvent({ event: 'worker-not-started', message });
      })
      .finally(() => {
        this.#starting.delete(starting);
        this.#shrinkLater();
        this.#owner.onChange();
      });
    this.#starting.add(starting);
  }

  #shrinkLater(): void {
    const kept = Math.max(1, this.#min);
    if (this.#shrinkTimer || this.#slots.length <= kept) return;
    this.#shrinkTimer = setTimeout(() => {
      const idle = this.#slots.filter((slot) => slot.inFlight === 0 && performance.now() - slot.lastReplyAt >= IDLE_MS);
      const spare = idle.slice(0, Math.max(0, this.#slots.length - kept));
      this.#slots = this.#slots.filter((slot) => !spare.includes(slot));
      for (const { worker } of spare) void worker.dispose();
      this.#shrinkTimer = undefined;
      this.#shrinkLater();
    }, IDLE_MS);
    (this.#shrinkTimer as { unref?(): void }).unref?.();
  }
}
