import { reasonOf } from '@inferloom/core/errors';
import type { HostedWorker } from '@inferloom/runtime/hosting/protocol';
import type { ServerEvent } from './events';

export interface Slot {
  worker: HostedWorker;
  inHand: number;
  /** When it last answered. */
  answeredAt: number;
}

export interface Crewing {
  start(): Promise<HostedWorker>;
  /** How many are kept, and how many there may be while requests wait. With a `least` of 0, the first waits for a request. */
  least: number;
  most: number;
}

interface Listeners {
  /** A worker has started, or has failed to. */
  onChange(): void;
  onEvent(event: Omit<ServerEvent, 'pipeline'>): void;
}

/** A pipeline that no longer loads is not tried again for this long. */
const REST_MS = 2000;
/** A worker that was added under load ends after idling for between one and two of these. */
const IDLE_MS = 60_000;

/** The live workers of one pipeline. It replaces the dead, and has more for as long as they are all busy. */
export class Workers {
  readonly #crewing: Crewing;
  readonly #listeners: Listeners;
  readonly #starting = new Set<Promise<void>>();
  #slots: Slot[];
  #restUntil = 0;
  #isClosed = false;
  #trimming: ReturnType<typeof setTimeout> | undefined;
  /** Why the last that was tried did not start. */
  fault: string | undefined;

  constructor(first: HostedWorker[], crewing: Crewing, listeners: Listeners) {
    this.#slots = first.map((worker) => ({ worker, inHand: 0, answeredAt: 0 }));
    this.#crewing = crewing;
    this.#listeners = listeners;
  }

  get live(): readonly Slot[] {
    if (this.#slots.some(({ worker }) => !worker.isOpen)) {
      for (const { worker } of this.#slots) {
        if (worker.isOpen || this.#isClosed) continue;
        this.#listeners.onEvent({ event: 'worker-died', message: reasonOf(worker.endedWith) });
      }
      this.#slots = this.#slots.filter(({ worker }) => worker.isOpen);
    }
    if (this.#slots.length + this.#starting.size < this.#crewing.least) this.#add();
    return this.#slots;
  }

  /** None is alive, and none is on its way. */
  get isDown(): boolean {
    const isOnCall = this.#crewing.least === 0 && performance.now() >= this.#restUntil;
    return this.live.length === 0 && this.#starting.size === 0 && !isOnCall;
  }

  grow(): void {
    if (this.#starting.size === 0 && this.#slots.length < this.#crewing.most) this.#add();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#starting);
    clearTimeout(this.#trimming);
    await Promise.all(this.#slots.map(({ worker }) => worker.dispose()));
  }

  #trimLater(): void {
    const kept = Math.max(1, this.#crewing.least);
    if (this.#trimming || this.#slots.length <= kept) return;
    this.#trimming = setTimeout(() => {
      const idle = this.#slots.filter(
        ({ inHand, answeredAt }) => inHand === 0 && performance.now() - answeredAt >= IDLE_MS,
      );
      const spare = idle.slice(0, Math.max(0, this.#slots.length - kept));
      this.#slots = this.#slots.filter((slot) => !spare.includes(slot));
      for (const { worker } of spare) void worker.dispose();
      this.#trimming = undefined;
      this.#trimLater();
    }, IDLE_MS);
    (this.#trimming as { unref?(): void }).unref?.();
  }

  #add(): void {
    if (this.#isClosed || performance.now() < this.#restUntil) return;
    const starting = this.#crewing
      .start()
      .then(
        (worker) => {
          this.#slots.push({ worker, inHand: 0, answeredAt: performance.now() });
          this.fault = undefined;
          this.#trimLater();
        },
        (thrown) => {
          this.#restUntil = performance.now() + REST_MS;
          this.fault = (thrown as Error).message;
          this.#listeners.onEvent({ event: 'worker-not-started', message: this.fault });
        },
      )
      .finally(() => {
        this.#starting.delete(starting);
        this.#listeners.onChange();
      });
    this.#starting.add(starting);
  }
}
