import type { DeferredResult, WorkTimings } from '@inferloom/core';
import type { PendingCall } from '../calls';
import type { Connection } from '../handle/connection';
import type { Job } from '../protocol';

/** With this many items queued, a frame's deferred work is skipped. On the GPU, frames queue behind it instead. */
const MAX_WAITING = 256;

export interface Finished {
  arrivals: DeferredResult[];
  timings: WorkTimings[];
  errors: unknown[];
}

export const nothingFinished = (): Finished => ({ arrivals: [], timings: [], errors: [] });

/** A stream's deferred work while it runs. No frame waits for it: each takes what has finished. */
export class BackgroundJobs {
  readonly #running = new Set<PendingCall<unknown>>();
  #waiting = 0;
  #isCancelled = false;
  #finished = nothingFinished();

  async run(job: Job, connect: () => Promise<Connection>): Promise<void> {
    if (this.#waiting >= MAX_WAITING && job.captured) return;
    this.#waiting += job.keys.length;
    try {
      const connection = await connect();
      if (this.#isCancelled) return;
      const call = connection.call('runDeferred', job);
      this.#running.add(call);
      const { rows, timings } = await call.reply.finally(() => this.#running.delete(call));
      this.#finished.arrivals.push({ group: job.group, keys: job.keys, rows: rows as DeferredResult['rows'] });
      this.#finished.timings.push(timings);
    } catch (error) {
      this.#finished.errors.push(error);
    } finally {
      this.#waiting -= job.keys.length;
    }
  }

  take(): Finished {
    const finished = this.#finished;
    this.#finished = nothingFinished();
    return finished;
  }

  cancel(): void {
    this.#isCancelled = true;
    for (const call of this.#running) call.cancel();
  }
}
