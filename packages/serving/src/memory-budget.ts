import { failure, type InferloomError } from '@inferloom/core/errors';

/** A message up to this size is never refused for want of room. Its connection's buffers are larger. */
export const SMALL_BYTES = 16_384;
/** The least that a peer must move in each `PACE_MS` to keep its room while another request needs it. */
export const PACE_BYTES = 262_144;
const PACE_MS = 1000;
/** Nor may it need more than this many of those for what it holds. */
const MOST_PACES = 30;

/** The bytes of one body or one answer. */
export interface Claim {
  /** Takes room for more, or throws `overloaded`. */
  grow(bytes: number): void;
  /** From now on its end depends on the peer. `drop` must let go of the bytes, if the peer proves too slow. */
  awaitPeer(drop: () => void): void;
  /** The peer has sent or taken this much more. */
  moved(bytes: number): void;
  /** It depends on the peer no longer. */
  settle(): void;
  release(): void;
}

interface Transfer {
  /** When the peer last kept pace, and what it has moved since. */
  since: number;
  moved: number;
  drop(): void;
}

const full = (): InferloomError =>
  failure('overloaded', 'The server holds as many bytes of requests and answers as it may.', 'Try again later.');

/** Bounds the bodies that have arrived and the answers that wait. When it is full, slow peers lose their share first. */
export class Room {
  readonly #most: number;
  /** Those that have gone longest without keeping pace come first. */
  readonly #transfers = new Set<Transfer>();
  #held = 0;

  constructor(most: number) {
    this.#most = most;
  }

  claim(): Claim {
    let bytes = 0;
    let transfer: Transfer | undefined;
    const settle = (): void => {
      if (transfer) this.#transfers.delete(transfer);
      transfer = undefined;
    };
    const release = (): void => {
      settle();
      this.#held -= bytes;
      bytes = 0;
    };
    return {
      grow: (more) => {
        if (!this.#makeRoom(more, transfer) && bytes + more > SMALL_BYTES) throw full();
        this.#held += more;
        bytes += more;
      },
      awaitPeer: (onDrop) => {
        const drop = (): void => {
          release();
          onDrop();
        };
        transfer = { since: performance.now(), moved: 0, drop };
        this.#transfers.add(transfer);
      },
      moved: (more) => {
        if (!transfer) return;
        transfer.moved += more;
        if (transfer.moved < Math.max(PACE_BYTES, bytes / MOST_PACES)) return;
        transfer.since = performance.now();
        transfer.moved = 0;
        this.#transfers.delete(transfer);
        this.#transfers.add(transfer);
      },
      settle,
      release,
    };
  }

  /** An answer that is larger than the whole room takes over half of it, so there is one such at a time. */
  claimAnswer(bytes: number): Claim {
    const claim = this.claim();
    claim.grow(bytes > this.#most ? Math.floor(this.#most / 2) + 1 : bytes);
    return claim;
  }

  #makeRoom(bytes: number, asker: Transfer | undefined): boolean {
    const fits = (): boolean => this.#held + bytes <= this.#most;
    if (fits()) return true;
    const now = performance.now();
    for (const transfer of this.#transfers) {
      if (fits() || now - transfer.since < PACE_MS) break;
      if (transfer !== asker) transfer.drop();
    }
    return fits();
  }
}
