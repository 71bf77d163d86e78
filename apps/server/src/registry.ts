import { failure } from '@inferloom/core/errors';
import { suggest } from '@inferloom/core/suggest';
import { type Deployment, type Host, Served } from './served';

/** The pipelines that are being served. */
export class Registry {
  readonly #host: Host;
  readonly #retiring = new Set<Promise<void>>();
  readonly #noticed = new Set<string>();
  /** Highest versions first. `undefined` until the first have loaded. */
  #served: Served[] | undefined;
  #changing: Promise<unknown> = Promise.resolve();

  constructor(host: Host) {
    this.#host = host;
  }

  get isReady(): boolean {
    return this.#served?.every(({ isReady }) => isReady) ?? false;
  }

  /** What there is now, which is nothing while the first are loading. */
  get current(): readonly Served[] {
    return this.#served ?? [];
  }

  list(): readonly Served[] {
    if (this.#served) return this.#served;
    throw failure('server-unavailable', 'The server is still loading its models.', 'Try again shortly.');
  }

  find(name: string, version?: number): Served {
    const all = this.list();
    const found = all.find((served) => served.name === name && (version ?? served.version) === served.version);
    if (found) return found;
    const versions = all.filter((served) => served.name === name).map((served) => served.version);
    if (versions.length > 0)
      throw failure('not-found', `"${name}" has no version ${version}.`, `It has ${versions.join(', ')}.`);
    const names = [...new Set(all.map((served) => served.name))];
    const shown = name.slice(0, 100);
    throw failure('not-found', `There is no pipeline "${shown}".`, suggest(shown, names, 'pipelines'));
  }

  /** Loads these, and then serves them in place of all that there were. If one fails, nothing changes. */
  deploy(deployments: readonly Deployment[]): Promise<void> {
    return this.change(async (_, open) => {
      const opened: Served[] = [];
      for (const deployment of deployments) opened.push(await open(deployment, deployments.length));
      return opened;
    });
  }

  /**
   * Changes take turns. `choose` gives what to serve next, from the current pipelines and any that it opens. Those that
   * it leaves out finish their requests and end.
   */
  change(
    choose: (
      current: readonly Served[],
      open: (deployment: Deployment, peers?: number) => Promise<Served>,
    ) => Promise<Served[]>,
  ): Promise<void> {
    const change = this.#changing.then(async () => {
      const all = [...this.current];
      try {
        const next = await choose(this.current, async (deployment, peers) => {
          const served = await Served.open(deployment, this.#host, peers);
          all.push(served);
          this.#announce(served);
          return served;
        });
        checkNames(next);
        this.#served = next.toSorted((a, b) => b.version - a.version);
      } finally {
        for (const served of all) if (!this.#served?.includes(served)) this.#retire(served);
      }
    });
    this.#changing = change.catch(() => {});
    return change;
  }

  async close(): Promise<void> {
    await this.deploy([]);
    await Promise.all(this.#retiring);
  }

  #announce({ name: pipeline, description }: Served): void {
    for (const message of description.notices) {
      if (!this.#noticed.has(message)) this.#host.onEvent?.({ event: 'notice', pipeline, message });
      this.#noticed.add(message);
    }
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
