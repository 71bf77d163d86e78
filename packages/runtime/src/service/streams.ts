import { type Captured, type Deferred, getOrInsert, type RunResources, StreamState } from '@inferloom/core';
import type { FrameRequest, Job } from '../protocol';

interface KeptJob {
  stream: number;
  captured: Captured[];
  /** Those of the frame that deferred it. Whoever takes the job releases them. */
  resources: RunResources;
}

/** The worker's side of the streams: their state, and the deferred work whose values stay in this worker. */
export class Streams {
  readonly #states = new Map<number, StreamState>();
  readonly #jobs = new Map<number, KeptJob>();
  #lastId = 0;

  /** Starts a frame, and gives the state of its stream. */
  advance({ stream, moment, arrivals }: FrameRequest, isLoading: boolean): StreamState {
    const state = getOrInsert(this.#states, stream, () => new StreamState());
    state.advance({ ...moment, isLoading }, arrivals);
    return state;
  }

  /** Keeps the work's values, and their memory, until the handle asks for it to be run. */
  keep({ stream }: FrameRequest, { captured, ...job }: Deferred, resources: RunResources): Job {
    this.#jobs.set(++this.#lastId, { stream, captured, resources: resources.retain() });
    return { ...job, keptId: this.#lastId };
  }

  take({ keptId = 0 }: Job): KeptJob | undefined {
    const job = this.#jobs.get(keptId);
    this.#jobs.delete(keptId);
    return job;
  }

  end(stream: number): void {
    this.#states.delete(stream);
    for (const [id, job] of this.#jobs) {
      if (job.stream !== stream) continue;
      job.resources.release();
      this.#jobs.delete(id);
    }
  }
}
