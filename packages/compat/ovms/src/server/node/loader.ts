import { InferloomError, locate, type ModelConfig, type Notice } from '@inferloom/core';
import type { Deployment, LazyDeployment, Open, ServedPipeline } from '@inferloom/serving';
import pLimit from 'p-limit';
import type { Identity, Servable, Translation, Unavailable } from '../../types';
import type { ModelCatalog } from '../catalog';
import { outlineOf } from '../servable';
import type { Snapshot, Source } from './source';

export interface LoadSettings extends Omit<Deployment, 'config' | 'name' | 'version'> {
  /** How many models and pipelines one load starts workers for. The rest start with their first request. */
  preload: number;
}

interface Loaded {
  pipelines: ServedPipeline[];
  faults: Unavailable[];
  notices: Notice[];
}

const modelsOf = ({ config }: Servable): Record<string, ModelConfig> => (config.models ?? {}) as never;
const identityOf = ({ name, kind, version }: Servable): Identity => ({ name, kind, version });
const isSame = (a: Unavailable, b: Unavailable): boolean =>
  a.name === b.name && a.kind === b.kind && a.version === b.version;

/** Works out what a snapshot of a config should serve, and opens what is not open already. */
export class Loader {
  readonly #source: Source;
  readonly #catalog: ModelCatalog;
  readonly #settings: LoadSettings;
  readonly #keys = new WeakMap<ServedPipeline, string>();

  constructor(source: Source, catalog: ModelCatalog, settings: LoadSettings) {
    this.#source = source;
    this.#catalog = catalog;
    this.#settings = settings;
  }

  /** As in OVMS, a version that fails is skipped, so the policy picks the one below it and pipelines use that. */
  async load(snapshot: Snapshot, current: readonly ServedPipeline[], open: Open, cores: number): Promise<Loaded> {
    const outcomes = new Map<unknown, ServedPipeline | InferloomError>(
      current.map((each) => [this.#keys.get(each), each]),
    );
    const busy = new Set(current.filter(({ queue }) => queue.load.workers > 0).map(({ name }) => name));
    const limit = pLimit(cores);
    let toPreload = this.#settings.preload;
    const without: Unavailable[] = [];
    for (;;) {
      const translation = await this.#source.translate(snapshot, without);
      const loaded: Loaded = { pipelines: [], faults: [...translation.unavailable], notices: translation.notices };
      const provide = async (servable: Servable): Promise<void> => {
        const key = this.#keyOf(servable, snapshot);
        if (!outcomes.has(key)) {
          const isEager = busy.has(servable.name) || toPreload-- > 0;
          const opened = await limit(() => this.#open(servable, translation, isEager, open));
          if (!(opened instanceof InferloomError)) this.#keys.set(opened, key);
          outcomes.set(key, opened);
        }
        const outcome = outcomes.get(key) as ServedPipeline | InferloomError;
        if (outcome instanceof InferloomError) loaded.faults.push({ ...identityOf(servable), error: outcome });
        else loaded.pipelines.push(outcome);
      };
      // Clients mostly call the pipelines, and the highest versions.
      const rankOf = ({ kind, name, version }: Servable): number =>
        kind === 'model' ? 1 + Number(translation.servables.some((s) => s.name === name && s.version > version)) : 0;
      await Promise.all(translation.servables.toSorted((a, b) => rankOf(a) - rankOf(b)).map(provide));

      const fresh = loaded.faults.filter((fault) => !without.some((known) => isSame(known, fault)));
      const versions = fresh.filter(({ kind, version }) => kind === 'model' && version);
      if (versions.length === 0) return { ...loaded, faults: [...without, ...fresh] };
      without.push(...versions);
    }
  }

  /** Equal when nothing has changed. A model's own name in the config is left out, since a new version changes it. */
  #keyOf(servable: Servable, snapshot: Snapshot): string {
    const models = modelsOf(servable);
    const stamps = [
      ...Object.values(models).map((model) => this.#source.stampOf(model)),
      ...(servable.config.modules ?? []).map((module) => snapshot.stamps.get(module)),
    ];
    const { models: _, ...config } = servable.config;
    return JSON.stringify([{ ...servable, config }, stamps], (key, value) =>
      key === 'model' && typeof value === 'string' && Object.hasOwn(models, value) ? models[value] : value,
    );
  }

  async #open(servable: Servable, { servables }: Translation, isEager: boolean, open: Open) {
    const { preload: _, options = {}, ...settings } = this.#settings;
    const { name, version, config } = servable;
    const isOwn = (model: string): boolean => Object.hasOwn(modelsOf(servable), model);
    const swaps = Object.entries(options.models ?? {}).filter(([model]) => isOwn(model));
    const deployment: LazyDeployment = {
      ...{ ...settings, config, name, version },
      options: { ...options, models: Object.fromEntries(swaps) },
      outline: isEager || settings.share ? undefined : outlineOf(servable),
    };
    try {
      const pipeline = await open(deployment, servables.length);
      const uses = servables
        .filter(({ kind }) => kind === 'model')
        .flatMap((model) => Object.keys(modelsOf(model)).map((key) => [key, identityOf(model)] as const));
      this.#catalog.add(pipeline, servable, new Map(uses.filter(([key]) => isOwn(key))));
      return pipeline;
    } catch (thrown) {
      return locate(thrown, {}, 'invalid-model', "Check the model's files.");
    }
  }
}
