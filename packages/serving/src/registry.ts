import { failure } from '@inferloom/core/errors';
import { suggest } from '@inferloom/core/suggest';
import { type Deployment, type Host, type Order, Served } from './pipeline';

export type Open = (deployment: Order, peers?: number) => Promise<Served>;

/** The pipelines that are being served. */
export class Registry {
  readonly #host: Host;
  readonly #retiring = new Set<Promise<void>>();
  /** Each owner's pipelines, or `undefined` until its first have loaded. Those of `deploy` are the registry's own. */
  readonly #owned = new Map<object, Served[] | undefined>([[this, undefined]]);
  /** All of those, highest versions first. */
  #served: Served[] = [];
  #hasLoaded = false;
  #changing: Promise<unknown> = Promise.resolve();

  constructor(host: Host) {
    const noticed = new Set<string>();
    const onEvent: Host['onEvent'] = (event) => {
      if (event.event === 'notice' && noticed.has(event.message)) return;
      if (event.event === 'notice') noticed.add(event.message);
      host.onEvent?.(event);
    };
    this.#host = { ...host, onEvent };
  }

  get isReady(): boolean {
    // One that loads on demand may fail by itself, and that must not take the others out of service.
    return this.#hasLoaded && this.#served.every(({ isReady, deployment }) => isReady || deployment.outline);
  }

  /** What there is now, even while the first are loading. */
  get current(): readonly Served[] {
    return this.#served;
  }

  list(): readonly Served[] {
    if (this.#hasLoaded) return this.#served;
    throw failure('server-unavailable', 'The server is still loading its models.', 'Try again shortly.');
  }

  find(name: string): Served {
    const all = this.list();
    const found = all.find((served) => served.name === name);
    if (found) return found;
    const names = [...new Set(all.map((served) => served.name))];
    const shown = name.slice(0, 100);
    throw failure('not-found', `There is no pipeline "${shown}".`, suggest(shown, names, 'pipelines'));
  }

  /** The registry has not loaded until this owner too has made a change. */
  expect(owner: object): void {
    this.#owned.set(owner, undefined);
  }

  /** Loads these, and then serves them in place of the last. If one fails, nothing changes. */
  deploy(deployments: readonly Deployment[]): Promise<void> {
    return this.change(async (_, open) => {
      const opened: Served[] = [];
      for (const deployment of deployments) opened.push(await open(deployment, deployments.length));
      return opened;
    });
  }

  /**
   * Changes take turns. `choose` gives what to serve next, from the owner's pipelines and any that it opens. Those that
   * it leaves out finish their requests and end.
   */
  change(choose: (current: readonly Served[], open: Open) => Promise<Served[]>, owner: object = this): Promise<void> {
    const change = this.#changing.then(async () => {
      const own = this.#owned.get(owner) ?? [];
      const all = [...own];
      try {
        const next = await choose(own, async (deployment, peers) => {
          const served = await Served.open(deployment, this.#host, peers);
          all.push(served);
          return served;
        });
        const together = [...this.#served.filter((served) => !own.includes(served)), ...next];
        checkNames(together);
        this.#owned.set(owner, next);
        this.#served = together.sort((a, b) => b.version - a.version);
        this.#hasLoaded = [...this.#owned.values()].every(Boolean);
      } finally {
        for (const served of all) if (!this.#served.includes(served)) this.#retire(served);
      }
    });
    this.#changing = change.catch(() => {});
    return change;
  }

  async close(): Promise<void> {
    for (const owner of this.#owned.keys()) await this.change(async () => [], owner);
    await Promise.all(this.#retiring);
  }

  #retire(served: Served): void {
    const retiring = served.retire().finally(() => this.#retiring.delete(retiring));
    this.#retiring.add(retiring);
  }
}

function checkNames(all: Served[]): void {
  const twin = all.find(
    (served) => all.find(({ name, version }) => name === served.name && version === served.version) !== served,
  );
  if (twin)
    throw failure('invalid-options', `Two pipelines are named "${twin.name}".`, 'Give each config its own "name".');
}
