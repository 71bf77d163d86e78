import { failure } from '@inferloom/core/errors';

export class Listeners<Args extends unknown[] = []> {
  readonly #all = new Set<(...args: Args) => void>();

  /** Returns a function that removes it. */
  add(listener: (...args: Args) => void): () => void {
    if (typeof listener !== 'function') {
      throw failure('invalid-input', 'The listener is not a function.', 'Give a function.');
    }
    const own = (...args: Args): void => listener(...args);
    this.#all.add(own);
    return () => void this.#all.delete(own);
  }

  /** Each in its own task, so that a listener which throws fails neither the caller nor the others. */
  emit(...args: Args): void {
    for (const listener of this.#all) queueMicrotask(() => this.#all.has(listener) && listener(...args));
  }

  clear(): void {
    this.#all.clear();
  }
}
