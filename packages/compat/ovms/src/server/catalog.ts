import { failure, type InferloomError, suggest } from '@inferloom/core';
import type { FoundModel, Registry, RequestContext, Servable, ServedPipeline } from '@inferloom/serving';
import { parseVersion, truncated } from '@inferloom/serving';
import type { Identity, Servable as Translated, Unavailable } from '../types';
import { servableOf } from './servable';
import { stateOf, type VersionState } from './states';

export interface CatalogEntry extends Identity {
  servable: Servable;
  /** The model versions that it runs, by their names in its native config. */
  uses: Map<string, Identity>;
}

/** Everything that OVMS configs have named since the start: what is served, what is faulty and what has been removed. */
export class ModelCatalog {
  readonly #registry: Registry;
  readonly #entries = new WeakMap<ServedPipeline, CatalogEntry>();
  readonly #seen = new Map<string, { kind: Identity['kind']; versions: Set<number> }>();
  /** By the config that they are from. */
  readonly #faults = new Map<object, Unavailable[]>();
  #current: { of: readonly ServedPipeline[]; entries: CatalogEntry[] } | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  /** Highest versions first. */
  get current(): CatalogEntry[] {
    const { current } = this.#registry;
    if (this.#current?.of !== current)
      this.#current = { of: current, entries: current.flatMap((pipeline) => this.#entries.get(pipeline) ?? []) };
    return this.#current.entries;
  }

  /** It is found once the registry serves it. */
  add(pipeline: ServedPipeline, translated: Translated, uses: CatalogEntry['uses']): void {
    const { name, kind, version } = translated;
    this.#entries.set(pipeline, { name, kind, version, uses, servable: servableOf(pipeline, translated) });
  }

  /** Call it after each change of a config. */
  update(owner: object, faults: Unavailable[]): void {
    this.#faults.set(owner, faults);
    for (const { name, kind, version } of [...this.current, ...faults]) {
      // A pipeline may be faulty because a model has its name.
      const isOwn = kind === 'model' || this.#servedAs(name).every((entry) => entry.kind === kind);
      if (!isOwn) continue;
      const versions = this.#seen.get(name)?.versions ?? new Set();
      this.#seen.set(name, { kind, versions: version ? versions.add(version) : versions });
    }
  }

  /** The states of every version of every name. */
  get states(): [name: string, states: VersionState[]][] {
    this.#registry.list();
    return [...this.#seen.keys()].sort().map((name) => [name, this.#statesOf(name)]);
  }

  find(request: RequestContext, name: string, version?: string): FoundModel | undefined {
    this.#registry.list();
    const all = this.#servedAs(name);
    const wanted = parseVersion(version);
    const found = all.find((entry) => (wanted ?? entry.version) === entry.version);
    if (found) {
      request.select(found.servable.pipeline);
      return { servable: found.servable, versions: all.map((entry) => entry.servable.pipeline).reverse() };
    }
    const states = this.statesOf(request, name, version);
    if (states) throw this.#unavailable(name, states);
    return undefined;
  }

  /** `undefined` when the name may be a native pipeline's. */
  statesOf(request: RequestContext, name: string, version?: string): VersionState[] | undefined {
    const pipelines = this.#registry.list();
    if (!this.#seen.has(name)) {
      if (pipelines.some((each) => !this.#entries.has(each))) return undefined;
      const names = [...new Set(pipelines.map((each) => each.name))];
      throw failure('not-found', 'Model with requested name is not found.', suggest(truncated(name), names, 'models'));
    }
    request.record.pipeline = name;
    const all = this.#statesOf(name);
    const wanted = parseVersion(version);
    const states = all.filter((state) => (wanted ?? state.version) === state.version);
    request.record.version = states.findLast(({ version }) => version > 0)?.version;
    if (states.length > 0 || wanted === undefined) return states;
    throw failure('not-found', 'Model with requested version is not found.', this.#remedy(name));
  }

  #servedAs(name: string): CatalogEntry[] {
    return this.current.filter((entry) => entry.name === name);
  }

  /** Lowest first. A model that has no version at all shows its fault under version 0. */
  #statesOf(name: string): VersionState[] {
    const { kind, versions = [] } = this.#seen.get(name) ?? {};
    const states = new Map<number, VersionState>([...versions].map((version) => [version, { version, state: 'END' }]));
    const code = kind === 'model' ? 'UNKNOWN' : 'FAILED_PRECONDITION';
    for (const fault of [...this.#faults.values()].flat()) {
      const { version = 0, error } = fault;
      if (fault.name === name && fault.kind === kind)
        states.set(version, { version, state: 'LOADING', fault: { code, message: error.message } });
    }
    for (const { version, servable } of this.#servedAs(name)) states.set(version, stateOf(servable.pipeline));
    return [...states.values()].sort((a, b) => a.version - b.version);
  }

  #unavailable(name: string, states: VersionState[]): InferloomError {
    const subject = this.#seen.get(name)?.kind === 'model' ? 'Model with requested version' : 'Pipeline';
    const faulty = states.findLast(({ fault }) => fault);
    if (!faulty) return failure('not-found', `${subject} is retired.`, this.#remedy(name));
    const remedy = `GET /v1/models/${name} gives the cause.`;
    return faulty.version === 0
      ? failure('not-found', `${subject} is not found.`, remedy)
      : failure('server-unavailable', `${subject} is not loaded yet.`, remedy);
  }

  #remedy(name: string): string {
    const versions = this.#servedAs(name).map(({ version }) => version);
    return versions.length > 0 ? `Ask for ${versions.toReversed().join(' or ')}.` : 'No version of it is served.';
  }
}
