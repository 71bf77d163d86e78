/** Bounds a call's memory, and the time for which it cannot be aborted. Larger batches are no faster on a CPU. */
const MAX_BATCH_TOKENS = 2048;
/** The share of a batch that may be padding. A few tokens more cost less than another call. */
const MAX_PADDING = 0.05;
const FREE_TOKENS = 12;

/** Splits items into batches of similar length, each with its longest first. */
export function batchByLength<Item extends { length: number }>(items: readonly Item[], mayPad: boolean): Item[][] {
  const batches: Item[][] = [];
  let [batch, tokens]: [Item[], number] = [[], 0];
  for (const item of items.toSorted((a, b) => b.length - a.length)) {
    const padded = (batch.length + 1) * (batch[0]?.length ?? Infinity);
    const allowed = mayPad ? padded * MAX_PADDING + FREE_TOKENS : 0;
    if (padded > MAX_BATCH_TOKENS || padded - tokens - item.length > allowed) {
      [batch, tokens] = [[], 0];
      batches.push(batch);
    }
    batch.push(item);
    tokens += item.length;
  }
  return batches;
}

interface Job {
  length: number;
  start(paddedLength: number): Promise<unknown>;
}

/**
 * Starts texts that wait at the same time in batches, one batch after another. Each text calls the model by itself, and
 * the calls of a batch are joined because they have one shape. So a list, a table's rows and a server's requests are all
 * batched alike, and each keeps its own signal and errors.
 */
export class LengthQueue {
  readonly #mayPad: boolean;
  readonly #waiting: Job[] = [];
  #isBusy = false;

  constructor(mayPad: boolean) {
    this.#mayPad = mayPad;
  }

  add<Result>(length: number, run: (paddedLength: number) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ length, start: (padded) => run(padded).then(resolve, reject) });
      if (!this.#isBusy) queueMicrotask(() => void this.#drain());
      this.#isBusy = true;
    });
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      for (const batch of batchByLength(this.#waiting.splice(0), this.#mayPad))
        await Promise.all(batch.map((job) => job.start((batch[0] as Job).length)));
    }
    this.#isBusy = false;
  }
}
