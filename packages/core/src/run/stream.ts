import { getOrInsert } from '../collections';
import type { Captured } from '../plan/parts';
import type { StreamContext } from '../step';

type Row = Record<string, unknown>;

/** The inputs that one frame captured for one deferred group. */
export interface Deferred {
  group: string;
  keys: string[];
  captured: Captured[];
}

/** The outputs of that work, one item for each key; `null` for one that was dropped. */
export interface DeferredResult {
  group: string;
  keys: string[];
  rows: (Row | null)[];
}

/** A result whose key has not come back within this many frames is thrown away. */
const FRAMES_KEPT = 64;

/** What lasts from one frame of a stream to the next. */
export class StreamState {
  readonly #memories = new Map<unknown, unknown>();
  readonly #results = new Map<string, { rows: Row[]; frame: number }>();
  #moment = { frame: 0, time: 0, epoch: 0, isLoading: false };

  /** Starts a frame, with the results that have arrived since the last. */
  advance(moment: Omit<StreamContext, 'remember'>, arrivals: DeferredResult[]): void {
    this.#moment = moment;
    for (const { group, keys, rows } of arrivals) {
      for (const [index, row] of rows.entries()) {
        const slot = `${group} ${keys[index]}`;
        if (row)
          this.#results.set(slot, { rows: [...(this.#results.get(slot)?.rows ?? []), row], frame: moment.frame });
      }
    }
    for (const [slot, { rows, frame }] of this.#results) {
      if (rows.length === 0 || moment.frame - frame > FRAMES_KEPT) this.#results.delete(slot);
    }
  }

  /** The oldest result that waits for this key. */
  collect(group: string, key: string): Row | null {
    return this.#results.get(`${group} ${key}`)?.rows.shift() ?? null;
  }

  contextFor(owner: unknown): StreamContext {
    return { ...this.#moment, remember: <T>(create: () => T) => getOrInsert(this.#memories, owner, create) as T };
  }
}
