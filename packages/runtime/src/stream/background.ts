import type { DeferredResult, WorkTimings } from '@inferloom/core';
import type { Connection } from '../handle/connection';
import type { Job } from '../protocol';

/** With this many items queued, a frame's deferred work is skipped. On the GPU, frames queue behind it instead. */
const MAX_WAITING = 256;

export interface Finished {
  arrivals: DeferredResult[];
  timings: WorkTimings[];
  errors: unknown[];
}

/** A stream's deferred work while it runs. No frame waits for it: each takes what has finished. */
export class BackgroundJobs {
  readonly #running = new Map<number, Connection | undefined>();
  #waiting = 0;
  #finished: Finished = { arrivals: [], timings: [], errors: [] };

  start(id: number, job: Job, connect: () => Promise<Connection>): void {
    if (this.#waiting >= MAX_WAITING && job.captured) return;
    this.#waiting += job.keys.length;
    this.#running.set(id, undefined);
    const run = async (): Promise<void> => {
      const connection = await connect();
      if (!this.#running.has(id)) return;
      this.#running.set(id, connection);
      const { rows, timings } = await connection.call((service) => service.runDeferred(id, job));
      this.#finished.arrivals.push({ group: job.group, keys: job.keys, rows: rows as DeferredResult['rows'] });
      this.#finished.timings.push(timings);
    };
    run()
      .catch((error) => this.#finished.errors.push(error))
      .finally(() => {
        this.#waiting -= job.keys.length;
        this.#running.delete(id);
      });
  }

  take(): Finished {
    const finished = this.#finished;
    this.#finished = { arrivals: [], timings: [], errors: [] };
    return finished;
  }

  cancel(): void {
    for (const [id, connection] of this.#running) connection?.cancel(id);
    this.#running.clear();
  }
}
