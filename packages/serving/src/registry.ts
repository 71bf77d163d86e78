import { failure, suggest } from '@inferloom/core';
import type { Deployment, LazyDeployment } from './deployment';
import { type PipelineHost, ServedPipeline } from './pipeline';
import { stillLoading, truncated } from './status';

export type Open = (deployment: LazyDeployment, peers?: number) => Promise<ServedPipeline>;
type Choose = (current: readonly ServedPipeline[], open: Open) => Promise<ServedPipeline[]>;

/** The pipelines that are being served. */
export class Registry {
  readonly host: PipelineHost;
  /** Each owner's pipelines, or `undefined` until its first have loaded. Those of `deploy` are the registry's own. */
  readonly #owned = new Map<object, ServedPipeline[] | undefined>([[this, undefined]]);
  /** All of those, highest versions first. Unlike `list`, it can be read while the first are loading. */
  current: readonly ServedPipeline[] = [];
  #hasLoaded = false;
  #changing: Promise<unknown> = Promise.resolve();
  readonly #retiring = new Set<Promise<void>>();

  constructor(host: PipelineHost) {
    const noticed = new Set<string>();
    const onEvent: PipelineHost['onEvent'] = (event) => {
      if (event.event === 'notice' && noticed.has(event.message)) return;
      if (event.event === 'notice') noticed.add(event.message);
      host.onEvent?.(event);
    };
    this.host = { ...host, onEvent };
  }

  get isReady(): boolean {
    // One that loads on demand may fail by itself, and that must not take the others out of service.
    return this.#hasLoaded && this.current.every(({ workers, deployment }) => !workers.isDown || deployment.outline);
  }

  list(): readonly ServedPipeline[] {
    if (this.#hasLoaded) return this.current;
    throw stillLoading();
  }

  find(name: string): ServedPipeline {
    const all = this.list();
    const found = all.find((pipeline) => pipeline.name === name);
    if (found) return found;
    const names = [...new Set(all.map((pipeline) => pipeline.name))];
    throw failure(
      'not-found',
      `There is no pipeline "${truncated(name)}".`,
      suggest(truncated(name), names, 'pipelines'),
    );
  }

  /** Keeps the registry unready until this owner has made its first change. */
  expect(owner: object): void {
    this.#owned.set(owner, undefined);
  }

  /** Loads these, and then serves them in place of the last. If one fails, nothing changes. */
  deploy(deployments: readonly Deployment[]): Promise<void> {
    return this.change(async (_, open) => {
      const opened: ServedPipeline[] = [];
      for (const deployment of deployments) opened.push(await open(deployment, deployments.length));
      return opened;
    });
  }

  /**
   * Changes run one at a time. `choose` gives what to serve next, from the owner's pipelines and any that it opens. Those that
   * it leaves out finish their requests and end.
   */
  change(choose: Choose, owner: object = this): Promise<void> {
    const change = this.#changing.then(async () => {
      const own = this.#owned.get(owner) ?? [];
      const all = [...own];
      try {
        const next = await choose(own, async (deployment, peers) => {
          const pipeline = new ServedPipeline(deployment, this.host);
          await pipeline.start(peers);
          all.push(pipeline);
          return pipeline;
        });
        const together = [...this.current.filter((pipeline) => !own.includes(pipeline)), ...next];
        checkNames(together);
        this.#owned.set(owner, next);
        this.current = together.sort((a, b) => b.version - a.version);
        this.#hasLoaded = [...this.#owned.values()].every(Boolean);
      } finally {
        for (const pipeline of all) if (!this.current.includes(pipeline)) this.#retire(pipeline);
      }
    });
    this.#changing = change.catch(() => {});
    return change;
  }

  async close(): Promise<void> {
    for (const owner of this.#owned.keys()) await this.change(async () => [], owner);
    await Promise.all(this.#retiring);
  }

  #retire({ requests, workers }: ServedPipeline): void {
    const retiring = requests.idle().then(() => workers.close());
    this.#retiring.add(retiring);
    void retiring.finally(() => this.#retiring.delete(retiring));
  }
}

function checkNames(all: ServedPipeline[]): void {
  for (const [index, { name, version }] of all.entries()) {
    if (all.findIndex((other) => other.name === name && other.version === version) < index)
      throw failure('invalid-options', `Two pipelines are named "${name}".`, 'Give each config its own "name".');
  }
}
