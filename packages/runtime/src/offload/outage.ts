/** The wait before the server is asked again doubles between these. */
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [500, 30_000];

/** Whether the server is out, and when to ask it again. */
export class Outage {
  /** Set while it lasts. */
  reason: string | undefined;
  #waitMs = FIRST_WAIT_MS;
  #askAt = 0;

  note(reason: string, now: number): void {
    this.reason = reason;
    // Pages that lost the server together should not all come back together.
    this.#askAt = now + this.#waitMs * (0.5 + Math.random());
    this.#waitMs = Math.min(this.#waitMs * 2, LONGEST_WAIT_MS);
  }

  isTimeToAsk(now: number): boolean {
    return this.reason !== undefined && now >= this.#askAt;
  }

  /** The server has answered. One that is too busy to work does that too, so the wait stays as long as it was. */
  end(): void {
    this.reason = undefined;
  }

  /** The server has done some work. */
  forget(): void {
    this.#waitMs = FIRST_WAIT_MS;
  }
}
