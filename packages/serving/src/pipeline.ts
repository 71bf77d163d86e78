import { failure } from '@inferloom/core/errors';
import type { Description, HostedWorker, Runtime, SharedFiles } from '@inferloom/runtime/hosting/protocol';
import { defaultThreads, defaultWorkers, type LazyDeployment, nameOf } from './deployment';
import type { Observers } from './events';
import { InFlight } from './in-flight';
import type { Limits } from './limits';
import { RequestQueue } from './queue';
import { WorkerPool } from './worker-pool';

export interface PipelineHost extends Pick<Observers, 'onEvent'> {
  runtime: Runtime;
  limits: Limits;
}

/** One loaded version of one pipeline, with its workers and its queue. */
export class ServedPipeline {
  name: string;
  description: Description;
  shared: SharedFiles | undefined;
  readonly version: number;
  readonly deployment: LazyDeployment;
  readonly workers: WorkerPool;
  readonly queue: RequestQueue;
  /** A reload does not end the workers until these have finished. */
  readonly requests = new InFlight();
  readonly #host: PipelineHost;
  /** What the first worker read. Later ones load the same config, and find the models in the cache. */
  #first: { configText?: string } | undefined;

  constructor(deployment: LazyDeployment, host: PipelineHost) {
    this.name = nameOf(deployment, deployment.outline);
    this.description = deployment.outline as Description;
    this.version = deployment.version ?? 1;
    this.deployment = deployment;
    this.#host = host;
    this.workers = new WorkerPool({
      start: () => this.#startWorker(),
      onChange: () => this.queue.dispatch(),
      onEvent: (event) => host.onEvent?.({ ...event, pipeline: this.name }),
    });
    this.queue = new RequestQueue(this.workers, host.limits, deployment.options?.concurrency);
  }

  /** With several `peers` on the machine, it starts its share of the workers, and the rest when requests wait. */
  async start(peers = 1): Promise<void> {
    if (this.deployment.outline) return;
    await this.workers.fill(1);
    await this.workers.fill(this.deployment.workers ?? Math.ceil(this.workers.max / peers));
  }

  async #startWorker(): Promise<HostedWorker> {
    const { runtime, limits, onEvent } = this.#host;
    const { config, options: given = {}, offloadOnly, share, workers } = this.deployment;
    const options = {
      ...given,
      threads: given.threads ?? defaultThreads(this.deployment, runtime),
      concurrency: given.concurrency ?? limits.maxBatch,
      onProgress: this.#first ? undefined : given.onProgress,
    };
    const hosting = { limits, maxBatch: limits.maxBatch, offloadOnly };
    const { worker, configText } = await runtime.start(config, options, hosting, this.#first);
    try {
      const description = await worker.call('describe').reply;
      if (this.#first) {
        checkSameModels(description, this.description);
        return worker;
      }
      this.description = description;
      this.name = nameOf(this.deployment, description);
      for (const message of description.notices) onEvent?.({ event: 'notice', pipeline: this.name, message });
      if (share) this.shared = await worker.call('sharedFiles').reply;
      this.workers.max = workers ?? defaultWorkers(description, runtime);
      this.#first = { configText };
      return worker;
    } catch (thrown) {
      await worker.dispose();
      throw thrown;
    }
  }
}

/** A file on disk, or one evicted from the cache, may have changed, and one pipeline must not answer from two models. */
function checkSameModels(later: Description, first: Description): void {
  for (const [name, { fingerprint }] of Object.entries(later.models)) {
    if (fingerprint.hashes.join() === first.models[name]?.fingerprint.hashes.join()) continue;
    throw failure('server-mismatch', `The model "${name}" has changed since it was loaded.`, 'Reload the server.');
  }
}
