import {
  type Captured,
  deferredGroupsOf,
  type Fields,
  graphOf,
  type Image,
  type LoadedPlan,
  mapParts,
  modelsRunBy,
  type PartResult,
  type PlanNode,
  reductionOf,
  StreamState,
  stepsOf,
  toCpu,
} from '@inferloom/core';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Hosting } from '../hosting/protocol';
import type { FrameRequest, Job, LoadReply, LoadRequest, RunReply } from '../protocol';
import { untilAborted } from '../until-aborted';
import { type InputContext, readInputs } from './inputs';
import { type Listeners, type Loading, startLoading } from './loading';
import type { Lease, Platform } from './platform';
import { type Prepared, prepare } from './prepare';
import { borrowedInputs, reductionFor } from './readers';

/** A run that fails or is aborted before it has read a frame must close it all the same. Closing twice does no harm. */
async function closeFrames(given: Record<string, unknown>, kinds: Fields): Promise<void> {
  await mapParts(given, kinds, (part, kind) => kind === 'image' && (part as { close?(): void }).close?.());
}

/** What a server allows one run. */
interface Allowance extends Pick<InputContext, 'admitPicture'> {
  maxItems?: number;
}

/** A loaded pipeline in its worker, with the streams that run on it. */
export class WorkerPipeline {
  readonly platform: Platform;
  readonly prepared: Prepared;
  readonly loaded: LoadedPlan;
  readonly hosting: Hosting | undefined;
  readonly #base: string;
  readonly #loading: Loading;
  readonly #borrowed: string[];
  readonly #admit: LimitFunction;
  readonly #streams = new Map<number, StreamState>();
  readonly #held = new Map<number, { stream: number; captured: Captured[]; lease?: Lease }>();
  #tickets = 0;

  private constructor({ base, hosting }: LoadRequest, platform: Platform, prepared: Prepared, loading: Loading) {
    this.platform = platform;
    this.prepared = prepared;
    this.loaded = loading.loaded;
    this.hosting = hosting;
    this.#base = base;
    this.#loading = loading;
    this.#borrowed = borrowedInputs(prepared.plan);
    this.#admit = pLimit(prepared.settings.concurrency);
  }

  static async load(request: LoadRequest, platform: Platform, listeners: Listeners): Promise<WorkerPipeline> {
    const prepared = await prepare(request, platform, {
      askToken: listeners.askToken,
      onProgress: (progress) => listeners.post({ notice: 'progress', progress }),
    });
    return new WorkerPipeline(request, platform, prepared, await startLoading(request, prepared, platform, listeners));
  }

  report(): LoadReply {
    const { plan, configText, notices = [] } = this.prepared;
    const { isLoading, models } = this.#loading;
    const needsSecondWorker = !this.#keepsJobs() && deferredGroupsOf(plan).length > 0;
    return {
      inputs: plan.inputs,
      backend: models.backend,
      graph: graphOf(plan),
      notices: [...notices, ...models.notices],
      needsSecondWorker,
      isLoading,
      configText,
    };
  }

  async finishLoading(): Promise<LoadReply> {
    await this.#loading.finish();
    return this.report();
  }

  /** A picture whose first model is on WASM would go to the GPU only to come back. */
  #startsOnGpu(): boolean {
    if (!this.#loading.gpu) return false;
    const { models } = this.#loading.models.backend;
    const first = modelsRunBy(stepsOf(this.prepared.plan)).find((name) => name in models);
    return first !== undefined && models[first]?.name === 'webgpu';
  }

  /** Whether deferred work stays in this worker, with its pictures on the GPU. */
  #keepsJobs(): boolean {
    if (!this.#loading.gpu) return false;
    const names = modelsRunBy(stepsOf({ nodes: deferredGroupsOf(this.prepared.plan) }));
    const { models } = this.#loading.models.backend;
    return names.length > 0 && names.every((name) => models[name]?.name === 'webgpu');
  }

  run(
    given: Record<string, unknown>,
    frame: FrameRequest | undefined,
    signal: AbortSignal,
    { admitPicture, maxItems }: Allowance = {},
  ): Promise<RunReply> {
    const { platform, loaded } = this;
    const { inputs } = loaded.plan;
    const stream = frame && this.#advance(frame);
    // Decoding waits its turn too, or a burst of photos would all be in memory at once.
    return this.#admit(async () => {
      signal.throwIfAborted();
      const start = performance.now();
      const lease = this.#startsOnGpu() ? this.#loading.gpu?.lease() : undefined;
      const keepsJobs = this.#keepsJobs();
      try {
        const reduce = reductionFor.bind(undefined, loaded);
        const values = await readInputs(given, inputs, {
          platform,
          base: this.#base,
          signal,
          lease,
          admitPicture,
          reduce,
        });
        const inputsMs = performance.now() - start;
        // A step that ignores the signal must not keep its run's turn.
        const { outputs, timings, deferred } = await untilAborted(
          loaded.run(values, signal, { stream, maxItems, hasResidents: lease !== undefined }),
          signal,
        );
        if (lease) await toCpu([outputs, keepsJobs ? [] : deferred]);
        else this.#recycle(values);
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

  /** A row of a table, as values of the declared kinds. */
  readRow(given: Record<string, unknown>, signal: AbortSignal): Promise<Record<string, unknown>> {
    const { platform, loaded } = this;
    const reduce = reductionFor.bind(undefined, loaded);
    return readInputs(given, loaded.plan.inputs, { platform, base: this.#base, signal, reduce });
  }

  #recycle(values: Record<string, unknown>): void {
    for (const name of this.#borrowed) {
      const image = values[name] as Image | undefined;
      if (image && !reductionOf(image)) this.platform.recycle?.(image);
    }
  }

  #advance({ stream, moment, arrivals }: FrameRequest): StreamState {
    const state = this.#streams.get(stream) ?? new StreamState();
    this.#streams.set(stream, state);
    state.advance({ ...moment, isLoading: this.#loading.isLoading }, arrivals);
    return state;
  }

  async runDeferred({ group, captured = [], ticket = 0 }: Job, signal: AbortSignal): Promise<PartResult> {
    const held = this.#held.get(ticket);
    this.#held.delete(ticket);
    const node = deferredGroupsOf(this.loaded.plan).find(({ where }) => where.step === group) as PlanNode;
    try {
      const reply = await this.loaded.runPart(node, held?.captured ?? captured, signal, {
        hasResidents: held?.lease !== undefined,
      });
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

  dispose(): Promise<void> {
    return this.loaded.dispose();
  }
}
