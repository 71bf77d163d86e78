import { setTimeout as sleep } from 'node:timers/promises';
import { InferloomError } from '@inferloom/core';
import type { ConfigPlatform } from '@inferloom/runtime/service/platform';
import type { Log, Registry } from '@inferloom/serving';
import pLimit from 'p-limit';
import type { Unavailable } from '../../types';
import type { ModelCatalog } from '../catalog';
import type { Reloaded } from '../routes';
import { Loader, type LoadSettings } from './loader';
import { type Snapshot, Source } from './source';

export interface RepositorySettings extends LoadSettings {
  /** The path or URL of the file, or what the single-model flags stand for. */
  config: unknown;
  abortOnZeroShards?: boolean;
  /** Rewrites the key of a setting, where the user wrote it in another way. */
  keyOf?(key: string): string;
}

export interface RepositoryContext {
  registry: Registry;
  catalog: ModelCatalog;
  log: Log;
  platform: ConfigPlatform;
  /** Logs a message, unless it has done so before. */
  notice(message: string): void;
}

/** Files that are still being copied change within this long. */
const SETTLE_MS = 200;

/** Keeps what is served in step with one config and its model folders. */
export class Repository {
  readonly #context: RepositoryContext;
  readonly #keyOf: RepositorySettings['keyOf'];
  readonly #source: Source;
  readonly #loader: Loader;
  readonly #serially = pLimit(1);
  #snapshot: Snapshot | undefined;
  #faults: Unavailable[] = [];
  /** The registry refused the last change as a whole, as it does when another config has one of its names. */
  #wasRefused = false;
  #isClosed = false;

  constructor({ config, abortOnZeroShards, keyOf, ...settings }: RepositorySettings, context: RepositoryContext) {
    const { models, mirror, cache } = settings.options ?? {};
    this.#context = context;
    this.#keyOf = keyOf;
    this.#source = new Source(config, { models, mirror, cache, abortOnZeroShards }, context);
    this.#loader = new Loader(this.#source, context.catalog, settings);
    context.registry.expect(this);
  }

  get faults(): readonly Unavailable[] {
    return this.#faults;
  }

  /** Reads the config, and loads nothing. */
  scan(): Promise<Snapshot> {
    return this.#source.scan(false).catch((thrown) => Promise.reject(this.#reword(thrown)));
  }

  /** What failed before is tried again, since the cause may have been outside its files. */
  reload(): Promise<Reloaded> {
    return this.#serially(async () => {
      const snapshot = await this.#source.scan(true);
      const hasChanged = snapshot.digest !== this.#snapshot?.digest;
      if (hasChanged || this.#wasRefused || this.#faults.length > 0) await this.#apply(snapshot);
      const faults = snapshot.error ? [snapshot.error] : this.#faults.map(({ error }) => error);
      return { hasChanged, faults: faults.map(({ message }) => message) };
    });
  }

  poll(): Promise<void> {
    return this.#serially(async () => {
      const snapshot = await this.#source.scan(false);
      if (snapshot.digest === this.#snapshot?.digest) return;
      await sleep(SETTLE_MS);
      if ((await this.#source.scan(false)).digest === snapshot.digest) await this.#apply(snapshot);
    });
  }

  /** No change starts after this. */
  close(): void {
    this.#isClosed = true;
  }

  async #apply(snapshot: Snapshot): Promise<void> {
    if (this.#isClosed) return;
    const { registry, catalog, log, notice } = this.#context;
    const earlier = this.#snapshot;
    this.#snapshot = snapshot;
    if (snapshot.error && snapshot.error.message !== earlier?.error?.message)
      log.write('error', 'reload-failed', { message: snapshot.error.message });
    if (earlier && JSON.stringify(snapshot.config.monitoring) !== JSON.stringify(earlier.config.monitoring))
      notice('"monitoring" is read only at the start. Restart the server.');

    const before = registry.current;
    let faults: Unavailable[] = [];
    this.#wasRefused = true;
    await registry.change(async (current, open) => {
      const loaded = await this.#loader.load(snapshot, current, open, registry.host.runtime.cores);
      for (const { message, where } of loaded.notices)
        notice(where.key && this.#keyOf ? message.replace(where.key, this.#keyOf(where.key)) : message);
      faults = loaded.faults.map((fault) => ({ ...fault, error: this.#reword(fault.error) }));
      return loaded.pipelines;
    }, this);
    this.#wasRefused = false;
    catalog.update(this, faults);

    for (const { name: pipeline, version, error } of faults) {
      const isNew = !this.#faults.some((old) => old.name === pipeline && old.error.message === error.message);
      if (isNew) log.write('error', 'unavailable', { pipeline, version, code: error.code, message: error.message });
    }
    this.#faults = faults;
    const missingFrom = (these: typeof before, those: typeof before): object[] =>
      these.filter((pipeline) => !those.includes(pipeline)).map(({ name, version }) => ({ name, version }));
    const [loaded, retired] = [missingFrom(registry.current, before), missingFrom(before, registry.current)];
    if (earlier && loaded.length + retired.length > 0) log.write('info', 'reloaded', { loaded, retired });
  }

  #reword(error: InferloomError): InferloomError {
    const { key } = error.where ?? {};
    if (!key || !this.#keyOf) return error;
    return new InferloomError(error.code, { ...error.toJSON(), where: { ...error.where, key: this.#keyOf(key) } });
  }
}
