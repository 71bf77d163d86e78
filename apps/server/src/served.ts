import type { Description, Handout, HostedWorker, Runtime } from '@inferloom/runtime/hosting/protocol';
import type { Observers } from './events';
import type { Limits } from './limits';
import { Pool } from './pool';
import { Workers } from './workers';

/** A pipeline to serve. */
export interface Deployment {
  /** A config, or the path or URL of its file. */
  config: unknown;
  /** Its name in requests. The default is the config's `name`, or else its file's. */
  name?: string;
  /** The default is 1. A request that names none gets the highest. */
  version?: number;
  /** As for `createPipeline`. With `concurrency`, each worker has that many requests in hand, however long they take. */
  options?: { threads?: number; concurrency?: number; [option: string]: unknown };
  /** The most workers. The default suits the machine. */
  workers?: number;
  /** Loads only the steps with `runOn: server` or `auto`, for pages to offload. */
  offloadOnly?: boolean;
  /** Hands pages the config and the models. */
  share?: boolean;
}

export interface Host extends Pick<Observers, 'onEvent'> {
  runtime: Runtime;
  limits: Limits;
}

/** On more cores than this, each worker gets several threads, which takes less memory. */
const MOST_WORKERS = 8;
/** One prepares pictures while the other has the GPU, and each holds its own copy of the models there. */
const WORKERS_ON_A_GPU = 2;
/** Roughly what a worker takes, and the copies that an engine makes of a model while it loads. */
const [WORKER_BYTES, MODEL_COPIES] = [150e6, 3];

function workersFor({ backend, models }: Description, { cores, memoryBytes }: Runtime): number {
  const bytes = Object.values(models).reduce((sum, { fingerprint }) => sum + fingerprint.bytes, 0);
  const fitting = Math.floor(memoryBytes / 2 / (WORKER_BYTES + bytes * MODEL_COPIES));
  const isOnGpu = !['cpu', 'wasm', 'none'].includes(backend.name);
  return Math.max(1, Math.min(cores, fitting, isOnGpu ? WORKERS_ON_A_GPU : MOST_WORKERS));
}

function nameOf({ name, config }: Deployment, description: Description): string {
  const file = typeof config === 'string' || config instanceof URL ? String(config).split(/[\\/]/).at(-1) : undefined;
  return name ?? description.name ?? file?.replace(/\.\w+$/, '') ?? 'default';
}

/** One version of one pipeline, loaded. */
export class Served {
  readonly name: string;
  readonly version: number;
  readonly deployment: Deployment;
  readonly description: Description;
  readonly handout: Handout | undefined;
  readonly pool: Pool;
  readonly #workers: Workers;
  #holders = 0;
  #onIdle: (() => void) | undefined;

  private constructor(
    deployment: Deployment,
    description: Description,
    handout: Handout | undefined,
    workers: Workers,
    pool: Pool,
  ) {
    this.name = nameOf(deployment, description);
    this.version = deployment.version ?? 1;
    this.deployment = deployment;
    this.description = description;
    this.handout = handout;
    this.pool = pool;
    this.#workers = workers;
  }

  /** With several `peers` on the machine, it starts its share of the workers, and the rest when requests wait. */
  static async open(deployment: Deployment, { runtime, limits, onEvent }: Host, peers = 1): Promise<Served> {
    const { config, options = {}, offloadOnly, share } = deployment;
    const planned = deployment.workers ?? Math.min(runtime.cores, MOST_WORKERS);
    const own = {
      ...options,
      threads: options.threads ?? Math.max(1, Math.floor(runtime.cores / planned)),
      concurrency: options.concurrency ?? limits.maxBatch,
    };
    const hosting = { limits, maxBatch: limits.maxBatch, offloadOnly };
    // The first downloads the models, and the others find them in the cache.
    const { worker: first, configText } = await runtime.start(config, own, hosting);
    const start = async (): Promise<HostedWorker> =>
      (await runtime.start(config, { ...own, onProgress: undefined }, hosting, configText)).worker;
    const started = [first];
    try {
      const description = await first.call<'describe'>({ kind: 'describe' }).reply;
      const handout = share ? await first.call<'handOut'>({ kind: 'handOut' }).reply : undefined;
      const most = deployment.workers ?? workersFor(description, runtime);
      const least = deployment.workers ?? Math.ceil(most / peers);
      const others = await Promise.allSettled(
        Array.from({ length: least - 1 }, async () => started.push(await start())),
      );
      for (const other of others) if (other.status === 'rejected') throw other.reason;

      const workers = new Workers(started, {
        start,
        least,
        most,
        onChange: () => pool.dispatch(),
        onEvent: (event) => onEvent?.({ ...event, pipeline: nameOf(deployment, description) }),
      });
      const pool = new Pool(workers, { ...limits, concurrency: options.concurrency });
      return new Served(deployment, description, handout, workers, pool);
    } catch (thrown) {
      await Promise.all(started.map((worker) => worker.dispose()));
      throw thrown;
    }
  }

  get isReady(): boolean {
    return !this.#workers.isDown;
  }

  /** A request holds it from the moment that it is found, so a reload cannot end it under that request. */
  hold(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders === 0) this.#onIdle?.();
  }

  /** Ends the workers once nothing holds it. */
  async retire(): Promise<void> {
    if (this.#holders > 0) {
      await new Promise<void>((resolve) => {
        this.#onIdle = resolve;
      });
    }
    await this.#workers.close();
  }
}
