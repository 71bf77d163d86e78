import { setTimeout as sleep } from 'node:timers/promises';
import { InferloomError } from '@inferloom/core';
import type { Log } from '@inferloom/serving/node/log';
import type { Registry } from '@inferloom/serving/registry';
import pLimit from 'p-limit';
import type { Unavailable } from '../../types';
import type { Reloaded } from '../routes';
import type { Shelf } from '../catalog';
import { Loader, type LoadSettings } from './loader';
import { Source, type View } from './source';

export interface RepositorySettings extends LoadSettings {
  /** The path or URL of the file, or what the single-model flags stand for. */
  config: string | object;
  abortOnZeroShards?: boolean;
  /** Rewrites the key of a setting, where the user wrote it in another way. */
  keyOf?(key: string): string;
}

export interface Surroundings {
  registry: Registry;
  shelf: Shelf;
  log: Log;
  /** Logs a message, unless it has done so before. */
  notice(message: string): void;
}

/** Files that are still being copied change within this long. */
const SETTLE_MS = 200;

/** Keeps what is served in step with one config and its model folders. */
export class Repository {
  readonly #around: Surroundings;
  readonly #keyOf: RepositorySettings['keyOf'];
  readonly #source: Source;
  readonly #loader: Loader;
  readonly #inTurn = pLimit(1);
  #view: View | undefined;
  #faults: Unavailable[] = [];
  /** The registry refused the last change as a whole, as it does when another config has one of its names. */
  #wasRefused = false;
  #isClosed = false;

  constructor({ config, abortOnZeroShards, keyOf, ...settings }: RepositorySettings, around: Surroundings) {
    const { models, mirror, cache } = settings.options ?? {};
    this.#around = around;
    this.#keyOf = keyOf;
    this.#source = new Source(config, { models, mirror, cache, abortOnZeroShards }, around.notice);
    this.#loader = new Loader(this.#source, around.shelf, settings);
    around.registry.expect(this);
  }

  get faults(): readonly Unavailable[] {
    return this.#faults;
  }

  /** Reads the config, and loads nothing. */
  look(): Promise<View> {
    return this.#source.look(false).catch((thrown) => Promise.reject(this.#reword(thrown)));
  }

  /** What failed before is tried again, since the cause may have been outside its files. */
  reload(): Promise<Reloaded> {
    return this.#inTurn(async () => {
      const view = await this.#source.look(true);
      const hasChanged = view.digest !== this.#view?.digest;
      if (hasChanged || this.#wasRefused || this.#faults.length > 0) await this.#apply(view);
      const faults = view.error ? [view.error] : this.#faults.map(({ error }) => error);
      return { hasChanged, faults: faults.map(({ message }) => message) };
    });
  }

  poll(): Promise<void> {
    return this.#inTurn(async () => {
      const view = await this.#source.look(false);
      if (view.digest === this.#view?.digest) return;
      await sleep(SETTLE_MS);
      if ((await this.#source.look(false)).digest === view.digest) await this.#apply(view);
    });
  }

  /** No change starts after this. */
  close(): void {
    this.#isClosed = true;
  }

  async #apply(view: View): Promise<void> {
    if (this.#isClosed) return;
    const { registry, shelf, log, notice } = this.#around;
    const earlier = this.#view;
    this.#view = view;
    if (view.error && view.error.message !== earlier?.error?.message)
      log.write('error', 'reload-failed', { message: view.error.message });
    if (earlier && JSON.stringify(view.config.monitoring) !== JSON.stringify(earlier.config.monitoring))
      notice('"monitoring" is read only at the start. Restart the server.');

    const before = registry.current;
    let faults: Unavailable[] = [];
    this.#wasRefused = true;
    await registry.change(async (current, open) => {
      const loaded = await this.#loader.load(view, current, open);
      for (const { message, where } of loaded.notices)
        notice(where.key && this.#keyOf ? message.replace(where.key, this.#keyOf(where.key)) : message);
      faults = loaded.faults.map((fault) => ({ ...fault, error: this.#reword(fault.error) }));
      return loaded.served;
    }, this);
    this.#wasRefused = false;
    shelf.update(this, faults);

    for (const { name: pipeline, version, error } of faults) {
      const isNew = !this.#faults.some((old) => old.name === pipeline && old.error.message === error.message);
      if (isNew) log.write('error', 'unavailable', { pipeline, version, code: error.code, message: error.message });
    }
    this.#faults = faults;
    const missingFrom = (these: typeof before, those: typeof before): object[] =>
      these.filter((served) => !those.includes(served)).map(({ name, version }) => ({ name, version }));
    const [loaded, retired] = [missingFrom(registry.current, before), missingFrom(before, registry.current)];
    if (earlier && loaded.length + retired.length > 0) log.write('info', 'reloaded', { loaded, retired });
  }

  #reword(error: InferloomError): InferloomError {
    const { key } = error.where ?? {};
    if (!key || !this.#keyOf) return error;
    return new InferloomError(error.code, { ...error.toJSON(), where: { ...error.where, key: this.#keyOf(key) } });
  }
}
