import { type Claim, PACE_BYTES } from './memory-budget';

/**
 * Hands a large answer to its connection piece by piece, which shows how fast the client reads. It lets go of the answer
 * and calls `cut` when the client takes none for `idleMs`, or is slow while the room is short.
 */
export class Pieces {
  readonly #claim: Claim;
  readonly #idleMs: number;
  readonly #cut: () => void;
  #rest: Uint8Array | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(bytes: Uint8Array, claim: Claim, idleMs: number, cut: () => void) {
    this.#rest = bytes;
    this.#claim = claim;
    this.#idleMs = idleMs;
    this.#cut = cut;
    claim.awaitPeer(this.#drop);
    this.#waitAgain();
  }

  /** Ask when the last has been taken. `undefined` is the end. */
  next(): Uint8Array | undefined {
    const rest = this.#rest;
    if (!rest?.length) return void this.release();
    this.#rest = rest.subarray(PACE_BYTES);
    this.#claim.moved(PACE_BYTES);
    this.#waitAgain();
    // A copy, since a view that waits in a connection would keep the whole.
    return new Uint8Array(rest.subarray(0, PACE_BYTES));
  }

  readonly release = (): void => {
    clearTimeout(this.#timer);
    this.#rest = undefined;
    this.#claim.release();
  };

  readonly #drop = (): void => {
    this.release();
    this.#cut();
  };

  #waitAgain(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#drop, this.#idleMs);
    (this.#timer as { unref?(): void }).unref?.();
  }
}
