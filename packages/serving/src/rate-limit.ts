/** A client that has been idle may use this many seconds' allowance at once. */
const BURST_SECONDS = 10;
const MAX_CLIENTS = 10_000;

/** A token bucket for each client. */
export class RateLimit {
  readonly #msEach: number;
  readonly #burstMs: number;
  /** When each client's bucket is full again. The client that spent longest ago comes first. */
  readonly #fullAt = new Map<string, number>();

  constructor(perSecond: number) {
    this.#msEach = 1000 / perSecond;
    this.#burstMs = Math.max(BURST_SECONDS * 1000, this.#msEach);
  }

  /** The milliseconds until the client may spend this much. More than a bucket holds needs a full one, and leaves a debt. */
  waitMs(client: string, count: number, now = performance.now()): number {
    const room = Math.max(0, this.#burstMs - count * this.#msEach);
    return Math.max(0, (this.#fullAt.get(client) ?? now) - now - room);
  }

  spend(client: string, count: number, now = performance.now()): void {
    const fullAt = Math.max(now, this.#fullAt.get(client) ?? now) + count * this.#msEach;
    this.#fullAt.delete(client);
    this.#fullAt.set(client, fullAt);
    for (const [oldest, at] of this.#fullAt) {
      if (at > now && this.#fullAt.size <= MAX_CLIENTS) break;
      this.#fullAt.delete(oldest);
    }
  }
}
