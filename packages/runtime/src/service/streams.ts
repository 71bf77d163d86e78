import { type Captured, type Deferred, getOrInsert, type RunResources, StreamState } from '@inferloom/core';
import type { FrameRequest, Job } from '../protocol';

interface KeptJob {
  stream: number;
  captured: Captured[];
  /** Those of the frame that deferred it. Whoever takes the job releases them. */
  resources: RunResources;
}

/** Each keeps its pictures on the GPU. */
const MOST_FRAMES_KEPT = 32;

/** The worker's side of the streams: their state, and the deferred work whose values stay in this worker. */
export class Streams {
  readonly #states = new Map<number, StreamState>();
  readonly #jobs = new Map<number, KeptJob>();
  /** For each frame that has kept work: settles when that is done or dropped. */
  readonly #frames = new Map<RunResources, Promise<unknown>>();
  #lastId = 0;

  /** Settles when another frame may keep work. */
  async hasRoom(): Promise<void> {
    if (this.#frames.size >= MOST_FRAMES_KEPT) await Promise.race(this.#frames.values());
  }

  /** Starts a frame, and gives the state of its stream. */
  advance({ stream, moment, arrivals }: FrameRequest, isLoading: boolean): StreamState {
    const state = getOrInsert(this.#states, stream, () => new StreamState());
    state.advance({ ...moment, isLoading }, arrivals);
    return state;
  }

  /** Keeps the work's values, and their memory, until the handle asks for it to be run. */
  keep({ stream }: FrameRequest, { captured, ...job }: Deferred, resources: RunResources): Job {
    getOrInsert(
      this.#frames,
      resources,
      () => new Promise((resolve) => resources.onEnd(() => resolve(this.#frames.delete(resources)))),
    );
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
