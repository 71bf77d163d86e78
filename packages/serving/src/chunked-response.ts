import { CHUNK_BYTES, type Reservation } from './memory-budget';

/**
 * Yields a large response in chunks, which shows how fast the client reads. It frees the response and calls `disconnect`
 * when the client reads nothing for `idleMs`, or is slow while memory is short.
 */
export class ChunkedResponse {
  readonly #reservation: Reservation;
  readonly #idleMs: number;
  readonly #evict: () => void;
  #rest: Uint8Array | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(bytes: Uint8Array, reservation: Reservation, idleMs: number, disconnect: () => void) {
    this.#rest = bytes;
    this.#reservation = reservation;
    this.#idleMs = idleMs;
    this.#evict = () => {
      this.release();
      disconnect();
    };
    reservation.startTransfer(this.#evict);
    this.#restartTimer();
  }

  /** Call it once the previous chunk has been written. `undefined` is the end. */
  next(): Uint8Array | undefined {
    const rest = this.#rest;
    if (!rest?.length) return void this.release();
    this.#rest = rest.subarray(CHUNK_BYTES);
    this.#reservation.progress(CHUNK_BYTES);
    this.#restartTimer();
    // A copy, since a view that waits in a connection would keep the whole response in memory.
    return new Uint8Array(rest.subarray(0, CHUNK_BYTES));
  }

  readonly release = (): void => {
    clearTimeout(this.#timer);
    this.#rest = undefined;
    this.#reservation.release();
  };

  #restartTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#evict, this.#idleMs);
    (this.#timer as { unref?(): void }).unref?.();
  }
}
