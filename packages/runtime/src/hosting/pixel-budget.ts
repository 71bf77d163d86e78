import { failure } from '@inferloom/core/errors';
import { untilAborted } from '../until-aborted';
import { pixelCounter } from './limits';
import type { WorkLimits } from './protocol';

export interface PixelReservation {
  /** Resolves when an image of this size may be decoded. */
  admit(width: number, height: number): Promise<void>;
  release(): void;
}

/**
 * Bounds the pixels that a worker's requests hold together, since a small file can be a large image. The oldest
 * request never waits, so they cannot all deadlock, and the bound is twice the limit on one request.
 */
export class PixelBudget {
  readonly #limits: WorkLimits;
  /** Oldest first. */
  readonly #requests: { pixels: number }[] = [];
  readonly #waiting: (() => void)[] = [];
  #pixels = 0;

  constructor(limits: WorkLimits) {
    this.#limits = limits;
  }

  reserve(signal: AbortSignal): PixelReservation {
    const count = pixelCounter(this.#limits);
    const own = { pixels: 0 };
    let isReleased = false;
    /** One wait serves all of a request's images. */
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
          if (isReleased) throw failure('cancelled', 'The request has been answered.', 'Nothing need be done.');
          if (!this.#requests.includes(own)) this.#requests.push(own);
          if (this.#requests[0] === own || this.#pixels + width * height <= this.#limits.maxPixels) break;
          change ??= nextChange();
          await change;
        }
        own.pixels += width * height;
        this.#pixels += width * height;
      },
      release: () => {
        isReleased = true;
        const index = this.#requests.indexOf(own);
        if (index < 0) return;
        this.#requests.splice(index, 1);
        this.#pixels -= own.pixels;
        for (const wake of this.#waiting.splice(0)) wake();
      },
    };
  }
}
