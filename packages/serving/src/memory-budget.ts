import { failure } from '@inferloom/core/errors';

/** A message up to this size is never refused for lack of memory. Its connection's buffers are larger. */
export const SMALL_BYTES = 16_384;
/** A client is slow if it transfers less than a chunk in `SLOW_MS`, or less than 1 / `MAX_CHUNKS` of what it holds. */
export const CHUNK_BYTES = 262_144;
const SLOW_MS = 1000;
const MAX_CHUNKS = 30;

/** The memory of one body or one response. */
export interface Reservation {
  /** Reserves more, or throws `overloaded`. */
  grow(bytes: number): void;
  /** Until `endTransfer`, it waits on the client. `onEvict` must free the bytes, if the client proves too slow. */
  startTransfer(onEvict: () => void): void;
  /** The client has sent or read this much more. */
  progress(bytes: number): void;
  endTransfer(): void;
  release(): void;
}

interface Transfer {
  /** When the client last completed a chunk, and the bytes since then. */
  since: number;
  moved: number;
  evict(): void;
}

/** Bounds the bytes of the bodies and responses in memory. When it is full, slow clients are evicted first. */
export class MemoryBudget {
  readonly #maxBytes: number;
  /** Ordered by `since`, oldest first. */
  readonly #transfers = new Set<Transfer>();
  #used = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  reserve(): Reservation {
    let bytes = 0;
    let transfer: Transfer | undefined;
    const endTransfer = (): void => {
      if (transfer) this.#transfers.delete(transfer);
      transfer = undefined;
    };
    const release = (): void => {
      endTransfer();
      this.#used -= bytes;
      bytes = 0;
    };
    return {
      grow: (more) => {
        const reason = 'The server holds as many bytes of requests and answers as it may.';
        if (!this.#evictFor(more, transfer) && bytes + more > SMALL_BYTES)
          throw failure('overloaded', reason, 'Try again later.');
        this.#used += more;
        bytes += more;
      },
      startTransfer: (onEvict) => {
        const evict = (): void => {
          release();
          onEvict();
        };
        transfer = { since: performance.now(), moved: 0, evict };
        this.#transfers.add(transfer);
      },
      progress: (more) => {
        if (!transfer) return;
        transfer.moved += more;
        if (transfer.moved < Math.max(CHUNK_BYTES, bytes / MAX_CHUNKS)) return;
        this.#transfers.delete(transfer);
        this.#transfers.add(Object.assign(transfer, { since: performance.now(), moved: 0 }));
      },
      endTransfer,
      release,
    };
  }

  /** A response that is larger than the whole budget takes over half of it, so only one such is sent at a time. */
  reserveResponse(bytes: number): Reservation {
    const reservation = this.reserve();
    reservation.grow(bytes > this.#maxBytes ? Math.floor(this.#maxBytes / 2) + 1 : bytes);
    return reservation;
  }

  /** Evicts slow transfers until `bytes` fit, and returns whether they do. */
  #evictFor(bytes: number, except: Transfer | undefined): boolean {
    const fits = (): boolean => this.#used + bytes <= this.#maxBytes;
    for (const transfer of this.#transfers) {
      if (fits() || performance.now() - transfer.since < SLOW_MS) break;
      if (transfer !== except) transfer.evict();
    }
    return fits();
  }
}
