import { failure } from '@inferloom/core/errors';
import { untilAborted } from '../until-aborted';
import { pictureCounter } from './limits';
import type { WorkLimits } from './protocol';

export interface Visit {
  /** Resolves when a picture of this size may be decoded. */
  admit(width: number, height: number): Promise<void>;
  leave(): void;
}

/**
 * Bounds the pixels that a worker's requests hold together, since a small file can be a large picture. The oldest
 * request never waits, so they cannot all be stuck, and the bound is twice the limit on one request.
 */
export class PixelRoom {
  readonly #limits: WorkLimits;
  /** Oldest first. */
  readonly #visitors: { pixels: number }[] = [];
  readonly #waiting: (() => void)[] = [];
  #pixels = 0;

  constructor(limits: WorkLimits) {
    this.#limits = limits;
  }

  enter(signal: AbortSignal): Visit {
    const count = pictureCounter(this.#limits);
    const own = { pixels: 0 };
    let hasLeft = false;
    /** One wait serves all of a request's pictures. */
    let change: Promise<void> | undefined;
    const nextChange = (): Promise<void> =>
      untilAborted(new Promise<void>((resolve) => this.#waiting.push(resolve)), signal).finally(() => {
        change = undefined;
      });
    return {
      admit: async (width, height) => {
        count(width, height);
        for (;;) {
          signal.throwIfAborted();
          if (hasLeft) throw failure('cancelled', 'The request has been answered.', 'Nothing need be done.');
          if (!this.#visitors.includes(own)) this.#visitors.push(own);
          if (this.#visitors[0] === own || this.#pixels + width * height <= this.#limits.maxPixels) break;
          change ??= nextChange();
          await change;
        }
        own.pixels += width * height;
        this.#pixels += width * height;
      },
      leave: () => {
        hasLeft = true;
        const place = this.#visitors.indexOf(own);
        if (place < 0) return;
        this.#visitors.splice(place, 1);
        this.#pixels -= own.pixels;
        for (const wake of this.#waiting.splice(0)) wake();
      },
    };
  }
}
