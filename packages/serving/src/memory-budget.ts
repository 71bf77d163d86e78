import { overloaded } from './status';

/** A message up to this size is never refused for lack of memory. Its connection's buffers are larger. */
export const SMALL_BYTES = 16_384;
/** A client is slow if it transfers less than a chunk in `SLOW_MS`, or less than 1 / `MAX_CHUNKS` of what it holds. */
export const CHUNK_BYTES = 262_144;
const SLOW_MS = 1000;
const MAX_CHUNKS = 30;

/** Bounds the bytes of the bodies and responses in memory. When it is full, slow clients are evicted first. */
export class MemoryBudget {
  /** The reservations that wait on a client, oldest `since` first. That is when the client last completed a chunk. */
  readonly transfers = new Map<Reservation, { since: number; moved: number; onEvict(): void }>();
  usedBytes = 0;
  readonly #maxBytes: number;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** A response that is larger than the whole budget takes over half of it, so only one such is sent at a time. */
  reserveResponse(bytes: number): Reservation {
    const reservation = new Reservation(this);
    reservation.grow(bytes > this.#maxBytes ? Math.floor(this.#maxBytes / 2) + 1 : bytes);
    return reservation;
  }

  /** Evicts slow transfers until `bytes` fit, and returns whether they do. */
  evictFor(bytes: number, except: Reservation): boolean {
    const fits = (): boolean => this.usedBytes + bytes <= this.#maxBytes;
    for (const [reservation, { since, onEvict }] of this.transfers) {
      if (fits() || performance.now() - since < SLOW_MS) break;
      if (reservation === except) continue;
      reservation.release();
      onEvict();
    }
    return fits();
  }
}

/** The memory of one body or one response. */
export class Reservation {
  readonly #budget: MemoryBudget;
  #bytes = 0;

  constructor(budget: MemoryBudget) {
    this.#budget = budget;
  }

  grow(bytes: number): void {
    if (!this.#budget.evictFor(bytes, this) && this.#bytes + bytes > SMALL_BYTES)
      throw overloaded('The server holds as many bytes of requests and answers as it may.');
    this.#budget.usedBytes += bytes;
    this.#bytes += bytes;
  }

  /** Until `endTransfer`, it waits on the client. `onEvict` must free the bytes, if the client proves too slow. */
  startTransfer(onEvict: () => void): void {
    this.endTransfer();
    this.#budget.transfers.set(this, { since: performance.now(), moved: 0, onEvict });
  }

  /** The client has sent or read this much more. */
  progress(bytes: number): void {
    const transfer = this.#budget.transfers.get(this);
    if (!transfer) return;
    transfer.moved += bytes;
    if (transfer.moved >= Math.max(CHUNK_BYTES, this.#bytes / MAX_CHUNKS)) this.startTransfer(transfer.onEvict);
  }

  endTransfer(): void {
    this.#budget.transfers.delete(this);
  }

  release(): void {
    this.endTransfer();
    this.#budget.usedBytes -= this.#bytes;
    this.#bytes = 0;
  }
}
