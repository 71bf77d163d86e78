// Keeps compiled models in the cache. Kernels check no bounds, so an entry is used only by the build that wrote it, on
// the same kind of processor, for the same settings, and while the model's files are what they were.

import type { LoadedModel, PlannedModel, Session, Tuning } from '@inferloom/core';
import type { Candidate } from '@inferloom/engines/choose';
import type { ThreadedSession } from '@inferloom/engines/opened';
import { sha256 } from '@inferloom/store/hash';
import type { FileCache } from '@inferloom/store/host';
import { readRecord, writeRecord } from '@inferloom/store/record';
import { keyBeside } from '@inferloom/store/snapshot';
import type { ModelStore } from '@inferloom/store/store';
import type { ModelRequest } from './fetch-model';

/** Leaves the processor to the first result's way to the page, and to its drawing. */
const WRITE_AFTER_MS = 50;

const COMPILED = 'inferloom-compiled=';
const NO_BODY = { length: 0, slice: () => new Uint8Array() };

type Artifact = NonNullable<ThreadedSession['artifact']>;

/** All that is learnt from reading a model's files, besides the model. */
export interface ModelFacts {
  info: Omit<LoadedModel, keyof Session | 'name'>;
  notices: string[];
  sizes: [file: string, bytes: number][];
}

export interface StoredModel {
  session: Session;
  facts: ModelFacts;
}

interface Stored extends Pick<Artifact, 'executable'> {
  facts: ModelFacts;
  /** Of the model's files, and then of its labels' file. */
  versions: (string | undefined)[];
}

/** One model's place in the cache. Neither method fails. */
export interface ArtifactEntry {
  load(): Promise<StoredModel | undefined>;
  /** It is written after the next result. */
  save(artifact: Artifact, facts: ModelFacts, versions: Stored['versions']): void;
}

const ignore = (): undefined => undefined;

export class Artifacts {
  /** Settles when the writes that have been started are done. */
  written: Promise<unknown> = Promise.resolve();
  readonly #build: string;
  readonly #cache: FileCache;
  readonly #store: ModelStore;
  readonly #writes: (() => Promise<void>)[] = [];

  constructor(build: string, cache: FileCache, store: ModelStore) {
    this.#build = build;
    this.#cache = cache;
    this.#store = store;
  }

  /** `undefined` for a model that is not on the web, or whose start will fail anyway. */
  async entryFor(
    model: PlannedModel,
    request: ModelRequest,
    compiler: Candidate,
    isCompared: boolean,
  ): Promise<ArtifactEntry | undefined> {
    const [cache, store] = [this.#cache, this.#store];
    const { source, ...settings } = model;
    const fileKey = await store.keyOf({ ...model, ...request }).catch(ignore);
    if (!fileKey) return undefined;
    const ofAnyBuild = keyBeside(fileKey, COMPILED);
    // A browser opens its cache at the first lookup, which it can do while the engine's code loads.
    void cache.get(ofAnyBuild);
    const artifacts = (await compiler.start().catch(ignore))?.engine.artifacts;
    if (!artifacts) return undefined;
    const variant = await sha256(new TextEncoder().encode(JSON.stringify([settings, isCompared, artifacts.form])));
    const key = `${ofAnyBuild}${this.#build}.${variant}`;
    const sets = typeof model.labels === 'string' ? [model, { source: model.labels }] : [model];

    /** The versions of an undamaged entry that was passed over, as when the server is out of reach. */
    let unconfirmed: string | undefined;
    async function load(): Promise<StoredModel | undefined> {
      const record = await readRecord<Stored>(cache, key);
      if (!record) return undefined;
      const { executable, facts, versions } = record.value;
      const [current, session] = await Promise.all([
        Promise.all(sets.map((set) => store.currentVersion({ ...set, ...request }).catch(ignore))),
        artifacts?.load(executable, record.readBody),
      ]);
      if (session && current.every((version, index) => version === versions[index])) return { session, facts };
      unconfirmed = String(versions);
      return session?.dispose().then(ignore);
    }
    return {
      load: () => load().catch(ignore),
      save: ({ executable, weights }, facts, versions) => {
        if (!versions.every(Boolean) || String(versions) === unconfirmed) return;
        const stored: Stored = { executable, facts, versions };
        this.#writes.push(() => writeRecord(cache, key, stored, weights, this.#isObsolete(fileKey)));
      },
    };
  }

  /** Gives a session the choices of earlier visits, and keeps those that it makes. It does not fail. */
  async keepTuning(model: PlannedModel, request: ModelRequest, tuning: Tuning): Promise<void> {
    const fileKey = await this.#store.keyOf({ ...model, ...request }).catch(ignore);
    if (!fileKey) return;
    const key = `${keyBeside(fileKey, COMPILED)}${this.#build}.tuning`;
    const stored = await readRecord<Tuning['choices']>(this.#cache, key).catch(ignore);
    Object.assign(tuning.choices, stored?.value);
    const write = () => writeRecord(this.#cache, key, { ...tuning.choices }, NO_BODY, this.#isObsolete(fileKey));
    tuning.onChange = () => this.#writes.push(write);
  }

  /** Tells the entries that other builds have left for this file. */
  #isObsolete(fileKey: string): (key: string) => boolean {
    const ofAnyBuild = keyBeside(fileKey, COMPILED);
    return (key) => key.startsWith(ofAnyBuild) && !key.startsWith(`${ofAnyBuild}${this.#build}.`);
  }

  /** Call it when a result is ready. */
  writeSoon(): void {
    if (this.#writes.length === 0) return;
    this.written = this.written.then(() => new Promise((resolve) => setTimeout(resolve, WRITE_AFTER_MS)));
    for (const write of this.#writes.splice(0)) this.written = this.written.then(write).catch(ignore);
  }
}
