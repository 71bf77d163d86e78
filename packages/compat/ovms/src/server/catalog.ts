import { failure, type InferloomError, suggest } from '@inferloom/core';
import type { Exchange } from '@inferloom/serving/request-context';
import type { Registry } from '@inferloom/serving/registry';
import type { Served } from '@inferloom/serving/pipeline';
import { type Found, type Servable, stateOf, type VersionState, versionIn } from '@inferloom/serving/tensors/servable';
import type { Servable as Translated, Unavailable } from '../types';
import { servableOf } from './servable';

export type Identity = Pick<Translated, 'name' | 'kind' | 'version'>;

export interface Stocked extends Identity {
  servable: Servable;
  /** The model versions that it runs, by their names in its native config. */
  uses: Map<string, Identity>;
}

/** Everything that OVMS configs have named since the start: what is served, what is faulty and what has been removed. */
export class Shelf {
  readonly #registry: Registry;
  readonly #stocked = new WeakMap<Served, Stocked>();
  readonly #seen = new Map<string, { kind: Identity['kind']; versions: Set<number> }>();
  /** By the config that they are from. */
  readonly #faults = new Map<object, Unavailable[]>();
  #current: { of: readonly Served[]; stocked: Stocked[] } | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  /** Highest versions first. */
  get current(): Stocked[] {
    const { current } = this.#registry;
    if (this.#current?.of !== current)
      this.#current = { of: current, stocked: current.flatMap((served) => this.#stocked.get(served) ?? []) };
    return this.#current.stocked;
  }

  /** It is found once the registry serves it. */
  stock(served: Served, translated: Translated, uses: Stocked['uses']): void {
    const { name, kind, version } = translated;
    this.#stocked.set(served, { name, kind, version, uses, servable: servableOf(served, translated) });
  }

  /** Follows each change of a config. */
  update(owner: object, faults: Unavailable[]): void {
    this.#faults.set(owner, faults);
    for (const { name, kind, version } of [...this.current, ...faults]) {
      // A pipeline may be faulty because a model has its name.
      const isOwn = kind === 'model' || this.#servedAs(name).every((stocked) => stocked.kind === kind);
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

  find(exchange: Exchange, name: string, version?: string): Found | undefined {
    this.#registry.list();
    const all = this.#servedAs(name);
    const wanted = versionIn(version);
    const found = all.find((stocked) => (wanted ?? stocked.version) === stocked.version);
    if (found) {
      exchange.aim(found.servable.served);
      return { servable: found.servable, versions: all.map((stocked) => stocked.version).toReversed() };
    }
    const states = this.statesOf(exchange, name, version);
    if (states) throw this.#refusal(name, states);
    return undefined;
  }

  /** `undefined` when the name may be a native pipeline's. */
  statesOf(exchange: Exchange, name: string, version?: string): VersionState[] | undefined {
    const served = this.#registry.list();
    if (!this.#seen.has(name)) {
      if (served.some((each) => !this.#stocked.has(each))) return undefined;
      const names = [...new Set(served.map((each) => each.name))];
      throw failure(
        'not-found',
        'Model with requested name is not found.',
        suggest(name.slice(0, 100), names, 'models'),
      );
    }
    exchange.record.pipeline = name;
    const all = this.#statesOf(name);
    const wanted = versionIn(version);
    const states = all.filter((state) => (wanted ?? state.version) === state.version);
    exchange.record.version = states.findLast(({ version }) => version > 0)?.version;
    if (states.length > 0 || wanted === undefined) return states;
    throw failure('not-found', 'Model with requested version is not found.', this.#advice(name));
  }

  #servedAs(name: string): Stocked[] {
    return this.current.filter((stocked) => stocked.name === name);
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
    for (const { version, servable } of this.#servedAs(name)) states.set(version, stateOf(servable.served));
    return [...states.values()].sort((a, b) => a.version - b.version);
  }

  #refusal(name: string, states: VersionState[]): InferloomError {
    const subject = this.#seen.get(name)?.kind === 'model' ? 'Model with requested version' : 'Pipeline';
    const faulty = states.findLast(({ fault }) => fault);
    if (!faulty) return failure('not-found', `${subject} is retired.`, this.#advice(name));
    const remedy = `GET /v1/models/${name} gives the cause.`;
    return faulty.version === 0
      ? failure('not-found', `${subject} is not found.`, remedy)
      : failure('server-unavailable', `${subject} is not loaded yet.`, remedy);
  }

  #advice(name: string): string {
    const versions = this.#servedAs(name).map(({ version }) => version);
    return versions.length > 0 ? `Ask for ${versions.toReversed().join(' or ')}.` : 'No version of it is served.';
  }
}
