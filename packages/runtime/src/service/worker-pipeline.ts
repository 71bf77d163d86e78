import {
  type Captured,
  deferredGroupsOf,
  deferredPart,
  type Fields,
  graphOf,
  type InferloomError,
  type LoadedPlan,
  mapParts,
  StreamState,
  toCpu,
} from '@inferloom/core';
import type { Progress } from '@inferloom/store/host';
import pLimit, { type LimitFunction } from 'p-limit';
import type { DeferredReply, FrameRequest, Job, LoadReply, LoadRequest, RunReply } from '../protocol';
import { untilAborted } from '../until-aborted';
import { readInputs } from './inputs';
import { loadPrepared } from './models';
import type { Gpu, Lease, Platform } from './platform';
import { prepare } from './prepare';

interface Listeners {
  onProgress(progress: Progress): void;
  onLost(error: InferloomError): void;
}

/** A run that fails or is aborted before it has read a frame must close it all the same. Closing twice does no harm. */
async function closeFrames(given: Record<string, unknown>, kinds: Fields): Promise<void> {
  await mapParts(given, kinds, (part, kind) => kind === 'image' && (part as { close?(): void }).close?.());
}

interface Parts {
  platform: Platform;
  pipeline: LoadedPlan;
  inputs: Fields;
  base: string;
  admit: LimitFunction;
  gpu?: Gpu;
  /** Whether deferred work stays in this worker, with its pictures on the GPU. */
  keepsJobs: boolean;
}

/** A loaded pipeline in its worker, with the streams that run on it. */
export class WorkerPipeline {
  readonly #parts: Parts;
  readonly #streams = new Map<number, StreamState>();
  readonly #held = new Map<number, { stream: number; captured: Captured[]; lease?: Lease }>();
  #tickets = 0;

  private constructor(parts: Parts) {
    this.#parts = parts;
  }

  static async load(
    request: LoadRequest,
    platform: Platform,
    { onProgress, onLost }: Listeners,
  ): Promise<[WorkerPipeline, LoadReply]> {
    const prepared = await prepare(request, platform);
    const { plan, settings } = prepared;
    const deferred = deferredPart(plan);
    // The second worker takes one thread, and so leaves the others to the frames.
    const own = request.deferredOnly
      ? { ...prepared, plan: deferred, settings: { ...settings, threads: 1 } }
      : prepared;
    const { pipeline, backend, onGpu } = await loadPrepared(own, platform, onProgress);

    const gpu = onGpu.length > 0 ? await platform.openGpu?.(onGpu, onLost) : undefined;
    const models = Object.keys(deferred.models);
    const keepsJobs =
      gpu !== undefined && models.length > 0 && models.every((name) => backend.models[name]?.name === 'webgpu');
    const { inputs } = plan;
    const parts = {
      platform,
      pipeline,
      inputs,
      base: request.base,
      admit: pLimit(settings.concurrency),
      gpu,
      keepsJobs,
    };
    const needsSecondWorker = !keepsJobs && deferredGroupsOf(plan).length > 0;
    return [new WorkerPipeline(parts), { inputs, backend, graph: graphOf(plan), needsSecondWorker }];
  }

  run(given: Record<string, unknown>, frame: FrameRequest | undefined, signal: AbortSignal): Promise<RunReply> {
    const { platform, pipeline, inputs, base, admit, gpu, keepsJobs } = this.#parts;
    const stream = frame && this.#advance(frame);
    // Decoding waits its turn too, or a burst of photos would all be in memory at once.
    return admit(async () => {
      signal.throwIfAborted();
      const start = performance.now();
      const lease = gpu?.lease();
      try {
        const values = await readInputs(given, inputs, { platform, base, signal, lease });
        const inputsMs = performance.now() - start;
        // A step that ignores the signal must not keep its run's turn.
        const { outputs, timings, deferred } = await untilAborted(
          pipeline.run(values, signal, { stream, hasResidents: lease !== undefined }),
          signal,
        );
        if (lease) await toCpu([outputs, keepsJobs ? [] : deferred]);
        signal.throwIfAborted();
        const jobs = deferred.map(({ captured, ...job }): Job => {
          if (!keepsJobs) return { ...job, captured };
          lease?.retain();
          this.#held.set(++this.#tickets, { stream: (frame as FrameRequest).stream, captured, lease });
          return { ...job, ticket: this.#tickets };
        });
        return { outputs, timings: { inputsMs, ...timings }, jobs };
      } finally {
        lease?.release();
      }
    }).finally(() => closeFrames(given, inputs));
  }

  #advance({ stream, moment, arrivals }: FrameRequest): StreamState {
    const state = this.#streams.get(stream) ?? new StreamState();
    this.#streams.set(stream, state);
    state.advance(moment, arrivals);
    return state;
  }

  async runDeferred({ group, captured = [], ticket = 0 }: Job, signal: AbortSignal): Promise<DeferredReply> {
    const held = this.#held.get(ticket);
    this.#held.delete(ticket);
    try {
      const reply = await this.#parts.pipeline.runDeferred(
        group,
        held?.captured ?? captured,
        signal,
        held?.lease !== undefined,
      );
      if (held?.lease) await toCpu(reply.rows);
      return reply;
    } finally {
      held?.lease?.release();
    }
  }

  endStream(id: number): void {
    this.#streams.delete(id);
    for (const [ticket, { stream, lease }] of this.#held) {
      if (stream !== id) continue;
      lease?.release();
      this.#held.delete(ticket);
    }
  }

  async findLoss(): Promise<InferloomError | undefined> {
    return this.#parts.gpu?.findLoss();
  }

  dispose(): Promise<void> {
    return this.#parts.pipeline.dispose();
  }
}
