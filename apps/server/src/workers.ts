import { reasonOf } from '@inferloom/core/errors';
import type { HostedWorker } from '@inferloom/runtime/hosting/protocol';
import type { ServerEvent } from './events';

export interface Slot {
  worker: HostedWorker;
  inHand: number;
  /** When it last answered. */
  answeredAt: number;
}

interface Crewing {
  start(): Promise<HostedWorker>;
  /** How many are kept, and how many there may be while requests wait. */
  least: number;
  most: number;
  /** A worker has started, or has failed to. */
  onChange(): void;
  onEvent(event: Omit<ServerEvent, 'pipeline'>): void;
}

/** A pipeline that no longer loads is not tried again for this long. */
const REST_MS = 2000;

/** The live workers of one pipeline. It replaces the dead, and adds more while they are all busy. */
export class Workers {
  readonly #crewing: Crewing;
  readonly #starting = new Set<Promise<void>>();
  #slots: Slot[];
  #restUntil = 0;
  #isClosed = false;

  constructor(first: HostedWorker[], crewing: Crewing) {
    this.#slots = first.map((worker) => ({ worker, inHand: 0, answeredAt: 0 }));
    this.#crewing = crewing;
  }

  get live(): readonly Slot[] {
    if (this.#slots.some(({ worker }) => !worker.isOpen)) {
      for (const { worker } of this.#slots) {
        if (worker.isOpen || this.#isClosed) continue;
        this.#crewing.onEvent({ event: 'worker-died', message: reasonOf(worker.endedWith) });
      }
      this.#slots = this.#slots.filter(({ worker }) => worker.isOpen);
    }
    if (this.#slots.length + this.#starting.size < this.#crewing.least) this.#add();
    return this.#slots;
  }

  /** None is alive, and none is on its way. */
  get isDown(): boolean {
    return this.live.length === 0 && this.#starting.size === 0;
  }

  grow(): void {
    if (this.#starting.size === 0 && this.#slots.length < this.#crewing.most) this.#add();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#starting);
    await Promise.all(this.#slots.map(({ worker }) => worker.dispose()));
  }

  #add(): void {
    if (this.#isClosed || performance.now() < this.#restUntil) return;
    const starting = this.#crewing
      .start()
      .then(
        (worker) => void this.#slots.push({ worker, inHand: 0, answeredAt: 0 }),
        (thrown) => {
          this.#restUntil = performance.now() + REST_MS;
          this.#crewing.onEvent({ event: 'worker-not-started', message: (thrown as Error).message });
        },
      )
      .finally(() => {
        this.#starting.delete(starting);
        this.#crewing.onChange();
      });
    this.#starting.add(starting);
  }
}
