import {
  deferredGroupsOf,
  type Fields,
  graphOf,
  type Image,
  type LoadedPlan,
  mapParts,
  modelsRunBy,
  type PartResult,
  type PlanNode,
  RunResources,
  stepsOf,
  toMemory,
} from '@inferloom/core';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Hosting } from '../hosting/protocol';
import { IdMap } from '../id-map';
import type { FrameRequest, Job, LoadReply, LoadRequest, RunReply } from '../protocol';
import type { Trace } from '../trace/types';
import { untilAborted } from '../until-aborted';
import { type InputContext, readInputs } from './inputs';
import { type Listeners, type Loading, startLoading } from './loading';
import type { Platform } from './platform';
import { type Prepared, prepare } from './prepare';
import { borrowedInputs, reductionFor } from './readers';
import { Streams } from './streams';

/** A run that fails or is aborted before it has read a frame must close it all the same. Closing twice does no harm. */
async function closeFrames(given: Record<string, unknown>, kinds: Fields): Promise<void> {
  await mapParts(given, kinds, (part, kind) => kind === 'image' && (part as { close?(): void }).close?.());
}

/** A server's limits on one run, or the id under which its owner will take its trace. */
interface RunExtras extends Pick<InputContext, 'admitImage'> {
  maxItems?: number;
  traceId?: number;
}

/** A loaded pipeline in its worker, with the streams that run on it. */
export class WorkerPipeline {
  readonly platform: Platform;
  readonly prepared: Prepared;
  readonly loaded: LoadedPlan;
  readonly hosting: Hosting | undefined;
  readonly streams = new Streams();
  readonly traces = new IdMap<Trace>();
  readonly #base: string;
  readonly #loading: Loading;
  readonly #borrowed: string[];
  readonly #queue: LimitFunction;

  private constructor({ base, hosting }: LoadRequest, platform: Platform, prepared: Prepared, loading: Loading) {
    this.platform = platform;
    this.prepared = prepared;
    this.loaded = loading.loaded;
    this.hosting = hosting;
    this.#base = base;
    this.#loading = loading;
    this.#borrowed = borrowedInputs(prepared.plan);
    this.#queue = pLimit(prepared.settings.concurrency);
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

  /** An image whose first model is on WASM would go to the GPU only to come back. */
  #startsOnGpu(): boolean {
    if (!this.#loading.gpu) return false;
    const { models } = this.#loading.models.backend;
    const first = modelsRunBy(stepsOf(this.prepared.plan)).find((name) => name in models);
    return first !== undefined && models[first]?.name === 'webgpu';
  }

  /** Whether deferred work stays in this worker, with its images on the GPU. */
  #keepsJobs(): boolean {
    if (!this.#loading.gpu) return false;
    const names = modelsRunBy(stepsOf({ nodes: deferredGroupsOf(this.prepared.plan) }));
    const { onGpu, onTrial } = this.#loading.models;
    // A model on trial needs real runs here before it can follow the others to the GPU.
    return names.length > 0 && names.every((name) => onGpu.has(name) || onTrial.has(name));
  }

  run(
    given: Record<string, unknown>,
    frame: FrameRequest | undefined,
    signal: AbortSignal,
    { admitImage, maxItems, traceId }: RunExtras = {},
  ): Promise<RunReply> {
    const stream = frame && this.streams.advance(frame, this.#loading.isLoading);
    const resources = new RunResources();
    resources.onEnd(() => closeFrames(given, this.loaded.plan.inputs));
    // Decoding is queued too, or a burst of photos would all be in memory at once.
    return this.#queue(async () => {
      signal.throwIfAborted();
      if (frame && this.#loading.gpu) await untilAborted(this.streams.hasRoom(), signal);
      const start = performance.now();
      const uploader = this.#startsOnGpu() ? this.#loading.gpu?.uploaderFor(resources) : undefined;
      const inputs = await this.readRow(given, signal, { uploader, admitImage });
      const inputsMs = performance.now() - start;
      const tracer = traceId ? new (await import('../trace/tracer')).Tracer(this.loaded.plan, inputs) : undefined;
      const settings = { stream, maxItems, resources, runItem: tracer?.runItem };
      // Release the concurrency slot on abort, even if a step ignores the signal.
      const running = untilAborted(this.loaded.run(inputs, signal, settings), signal);
      if (traceId && tracer) this.traces.add(traceId, await tracer.finish(running));
      const { outputs, timings, deferred } = await running;
      // Not after a failure, when other steps may still be reading the pixels.
      resources.onEnd(() => this.#recycle(inputs));

      this.#loading.models.artifacts?.writeSoon();
      const keepsJobs = frame && this.#keepsJobs();
      if (resources.usesGpu) await toMemory([outputs, keepsJobs ? [] : deferred]);
      signal.throwIfAborted();
      const jobs = keepsJobs ? deferred.map((work) => this.streams.keep(frame, work, resources)) : deferred;
      return { outputs, timings: { inputsMs, ...timings }, jobs };
    }).finally(() => resources.release());
  }

  /** A run's inputs, or a row of a table, as values of the declared kinds. */
  readRow(
    given: Record<string, unknown>,
    signal: AbortSignal,
    options?: Pick<InputContext, 'uploader' | 'admitImage'>,
  ): Promise<Record<string, unknown>> {
    const { platform, loaded } = this;
    const reduce = reductionFor.bind(undefined, loaded);
    return readInputs(given, loaded.plan.inputs, { platform, base: this.#base, signal, reduce, ...options });
  }

  async dispose(): Promise<void> {
    await Promise.all([this.loaded.dispose(), this.#loading.models.artifacts?.written]);
  }

  #recycle(inputs: Record<string, unknown>): void {
    for (const name of this.#borrowed) {
      const image = inputs[name] as Image | undefined;
      // `in`, since an image that was on the GPU still has the property once it is freed.
      if (image && !('storage' in image)) this.platform.recycle?.(image);
    }
  }

  async runDeferred(job: Job, signal: AbortSignal): Promise<PartResult> {
    const { captured = job.captured ?? [], resources } = this.streams.take(job) ?? {};
    const node = deferredGroupsOf(this.loaded.plan).find(({ where }) => where.step === job.group) as PlanNode;
    try {
      const result = await this.loaded.runPart(node, captured, signal, { resources });
      this.#loading.models.artifacts?.writeSoon();
      return resources?.usesGpu ? await toMemory(result) : result;
    } finally {
      resources?.release();
    }
  }
}
