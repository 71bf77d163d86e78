/** Counts requests, so that a shutdown or a reload can wait for them. */
export class InFlight {
  #count = 0;
  #onIdle: (() => void) | undefined;

  add(): void {
    this.#count++;
  }

  remove(): void {
    if (--this.#count === 0) this.#onIdle?.();
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#count === 0) resolve();
      else this.#onIdle = resolve;
    });
  }
}
