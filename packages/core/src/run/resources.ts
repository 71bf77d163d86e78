/**
 * Owns what one run has allocated, such as GPU buffers. The run holds it, and so does any deferred work that reads the
 * run's values. Everything is freed when the last holder has released it.
 */
export class RunResources {
  /** Some of the run's images are on the GPU, so a step that does not accept that needs them read back. */
  usesGpu = false;
  readonly #cleanups: (() => unknown)[] = [];
  #holders = 1;

  get isFreed(): boolean {
    return this.#holders === 0;
  }

  /** A step that outlives its failed run may call this late, and `free` then runs at once. */
  readonly onEnd = (free: () => unknown): void => {
    this.#cleanups.push(free);
    if (this.isFreed) this.#free();
  };

  retain(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) this.#free();
  }

  /** Last in, first out. The run has its result by now, so a cleanup that fails affects neither it nor the others. */
  #free(): void {
    for (const free of this.#cleanups.splice(0).reverse()) (async () => free())().catch(() => {});
  }
}
