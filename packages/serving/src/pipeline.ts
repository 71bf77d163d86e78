import type { Description, Handout, Runtime } from '@inferloom/runtime/hosting/protocol';
import type { Observers } from './events';
import type { Limits } from './limits';
import { nameOf, type Opened, onDemand, startNow } from './deployment';
import { Pool } from './queue';
import { Workers } from './worker-pool';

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

/** What the server's own parts may ask for. */
export interface Order extends Deployment {
  /** What a worker would tell of it. With this, none is started before the first request. */
  outline?: Description;
}

export interface Host extends Pick<Observers, 'onEvent'> {
  runtime: Runtime;
  limits: Limits;
}

/** One version of one pipeline, loaded. */
export class Served {
  readonly name: string;
  readonly version: number;
  readonly deployment: Order;
  readonly pool: Pool;
  readonly #opened: Opened;
  readonly #workers: Workers;
  #holders = 0;
  #onIdle: (() => void) | undefined;

  private constructor(deployment: Order, { limits, onEvent }: Host, opened: Opened) {
    this.name = nameOf(deployment, opened.description);
    this.version = deployment.version ?? 1;
    this.deployment = deployment;
    this.#opened = opened;
    this.#workers = new Workers(opened.started, opened, {
      onChange: () => this.pool.dispatch(),
      onEvent: (event) => onEvent?.({ ...event, pipeline: this.name }),
    });
    this.pool = new Pool(this.#workers, { ...limits, concurrency: deployment.options?.concurrency });
  }

  /** With several `peers` on the machine, it starts its share of the workers, and the rest when requests wait. */
  static async open(deployment: Order, host: Host, peers = 1): Promise<Served> {
    const { outline } = deployment;
    const opened = outline ? onDemand(deployment, outline, host) : await startNow(deployment, host, peers);
    return new Served(deployment, host, opened);
  }

  get description(): Description {
    return this.#opened.description;
  }

  get handout(): Handout | undefined {
    return this.#opened.handout;
  }

  get isReady(): boolean {
    return !this.#workers.isDown;
  }

  /** Why it has no worker, if one has failed to start. */
  get fault(): string | undefined {
    return this.#workers.live.length === 0 ? this.#workers.fault : undefined;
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
