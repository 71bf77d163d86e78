/** The wait before the server is asked again doubles between these. */
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [500, 30_000];

/** Whether the server is unavailable, and when to retry, with exponential backoff. */
export class Outage {
  /** Set while it lasts. */
  reason: string | undefined;
  #waitMs = FIRST_WAIT_MS;
  #retryAt = 0;

  note(reason: string, now: number): void {
    this.reason = reason;
    // Jitter, so that pages that lost the server together do not all retry together.
    this.#retryAt = now + this.#waitMs * (0.5 + Math.random());
    this.#waitMs = Math.min(this.#waitMs * 2, LONGEST_WAIT_MS);
  }

  isTimeToRetry(now: number): boolean {
    return this.reason !== undefined && now >= this.#retryAt;
  }

  /** The server has answered. An overloaded one answers too, so the backoff is not reset yet. */
  end(): void {
    this.reason = undefined;
  }

  /** The server has completed a request, so the backoff is reset. */
  resetBackoff(): void {
    this.#waitMs = FIRST_WAIT_MS;
  }
}
