import {
  type Fingerprint,
  failure,
  type GraphChoice,
  type InferloomError,
  type LoadedModel,
  type PlannedModel,
  type Session,
} from '@inferloom/core';
import { openOnBest, warmUp } from '@inferloom/engines/choose';
import type { Engine } from '@inferloom/engines/engine';
import type { ModelBackend, Opened } from '@inferloom/engines/opened';
import type { Runnable } from '@inferloom/formats/runnable';
import { takesRawPixels } from '@inferloom/graph/analyses/raw-pixels';
import { sha256 } from '@inferloom/store/hash';
import type { Progress } from '@inferloom/store/host';
import { isShrinkable } from '@inferloom/store/large-file';
import { ModelStore, type StoredFiles } from '@inferloom/store/store';
import type { BackendInfo } from '../api';
import { tokenFor } from '../offload/settings';
import { Artifacts, type ModelFacts, type StoredModel } from './artifacts';
import { type FetchedModel, fetchModel, type ModelRequest } from './fetch-model';
import type { Platform } from './platform';
import type { Prepared } from './prepare';

type ReadResult = Pick<FetchedModel, 'runnable' | 'sets'> & { facts: ModelFacts };
type Started = { opened: Opened } & Omit<ReadResult, 'runnable'>;

/** An entry that a step reads for itself, and that no engine opens. */
export function plainFile(name: string, { address, bytes }: StoredFiles): LoadedModel {
  const run = async (): Promise<never> => {
    throw failure('invalid-config', 'Another step reads this as a plain file.', 'Name a model here.');
  };
  return { name, file: { address, bytes }, inputs: [], outputs: [], batched: false, run, dispose: async () => {} };
}

export function storeFor(
  { plan, settings }: Prepared,
  { store }: Pick<Platform, 'store'>,
  onProgress?: (progress: Progress) => void,
): ModelStore {
  return new ModelStore(store, {
    ...settings,
    pipeline: plan.name,
    onProgress,
    tokenFor: (url) => tokenFor(url, settings.server),
  });
}

/** Opens a plan's models on the best backends that accept them, and records each choice. */
export class Models {
  /** The session of each model that runs on a GPU. */
  readonly onGpu = new Map<string, Session>();
  /** The models that may yet move to a GPU. */
  readonly onTrial = new Set<string>();
  /** Called when a model has moved, or is found to stay, with the session that runs it now. */
  onMove?: (session: Session) => void;
  readonly store: ModelStore;
  readonly artifacts: Artifacts | undefined;
  readonly #onProgress: (progress: Progress) => void;
  readonly #prepared: Prepared;
  readonly #platform: Platform;
  readonly #backends = new Map<string, ModelBackend>();
  readonly #formatNotices: string[] = [];
  readonly #cacheEntries: { model: string; forget(): Promise<void> }[] = [];

  constructor(prepared: Prepared, platform: Platform, onProgress: (progress: Progress) => void) {
    this.#prepared = prepared;
    this.#platform = platform;
    // A model that is open may be read again for the GPU, and nobody waits for that.
    this.store = storeFor(prepared, platform, (progress) => this.#backends.has(progress.model) || onProgress(progress));
    this.#onProgress = onProgress;
    const { build, store } = platform;
    this.artifacts = build && prepared.settings.cache ? new Artifacts(build, store.cache, this.store) : undefined;
  }

  async open(name: string, model: PlannedModel, signal: AbortSignal, isCompared: boolean): Promise<LoadedModel> {
    const { baseOf, settings } = this.#prepared;
    const request = { model: name, base: baseOf(name), signal };
    if (model.needs.file) return this.#openFile(model, request, isCompared);
    // Only the content shows the format, but all except TensorFlow.js's become ONNX.
    const isTfjs = /model\.json$/i.test(typeof model.source === 'string' ? model.source : '');
    const candidates = isTfjs ? [] : this.#platform.candidates('onnx', settings);
    warmUp(candidates);
    const compiler = this.#prepared.fetched?.has(name)
      ? undefined
      : candidates.find(({ engine, backend }) => engine === 'compiled' && backend === 'wasm');
    const entry = compiler && (await this.artifacts?.entryFor(model, request, compiler, isCompared));
    const read = (mayShrink?: boolean) => this.#read(model, { ...request, mayShrink }, isCompared);

    const stored = await entry?.load();
    const { opened, facts, sets } = await (stored
      ? this.#resume(stored, read, model)
      : this.#start(await read(Boolean(compiler)), model));
    const { artifact, ...session } = opened.session;
    if (artifact)
      entry?.save(
        artifact,
        facts,
        sets.map(({ files }) => files.version?.()),
      );
    if (stored)
      for (const [file, total] of facts.sizes)
        this.#onProgress({ model: name, file, loaded: total, total, cached: true });
    const keepTuning = async ({ tuning }: Session) => tuning && this.artifacts?.keepTuning(model, request, tuning);
    this.#place(name, { ...opened, session });
    opened.onMove = (now) => {
      this.#place(name, now);
      void keepTuning(now.session);
      this.onMove?.(now.session);
    };
    await keepTuning(session);
    this.#formatNotices.push(...facts.notices);
    return { ...session, name, ...facts.info, batched: session.batched && model.batch !== false };
  }

  #place(name: string, { session, backend, isOnTrial }: Opened): void {
    this.#backends.set(name, backend);
    if (isOnTrial) this.onTrial.add(name);
    else this.onTrial.delete(name);
    if (session.device) this.onGpu.set(name, session);
    else this.onGpu.delete(name);
  }

  async #read(model: PlannedModel, request: ModelRequest, isCompared: boolean): Promise<ReadResult> {
    const fetched = await this.#fetch(model, request);
    const { runnable, format, labels, preprocessing, postprocessing, text, identity, notices = [], sets } = fetched;
    const own = sets[0]?.files as StoredFiles;
    const { needs } = model;
    const fingerprint =
      isCompared || (needs.identity && !identity) ? await fingerprintOf(own, model.sha256) : undefined;
    const hash = fingerprint && (await hashOf(fingerprint, model.graph));
    if (runnable.format === 'onnx') runnable.ranges = hash ? needs.ranges?.[hash] : undefined;
    const info = {
      format,
      labels,
      preprocessing,
      postprocessing,
      text,
      fingerprint: isCompared ? fingerprint : undefined,
      ...(needs.identity && { identity: identity ?? model.quantisedFrom?.toLowerCase() ?? hash }),
      takesRawPixels:
        (needs.identity || needs.preprocessing) && runnable.format === 'onnx' && takesRawPixels(runnable.graph),
    };
    const sizes = sets.flatMap(({ files }) =>
      [...files.read].map(([file, { length }]): [string, number] => [file, length]),
    );
    return { runnable, sets, facts: { info, notices, sizes } };
  }

  async #start({ runnable, sets, facts }: ReadResult, { needs }: PlannedModel): Promise<Started> {
    const keep = () => Promise.all(sets.map(({ files }) => files.keep()));
    const { buffer } = (sets[0] as FetchedModel['sets'][0]).files.bytes;
    // A file that the compiler uses up must be cached first. If the model then fails, `evictFailedModels` undoes that.
    const isExpendable = isShrinkable(buffer);
    if (isExpendable) await keep();
    const candidates = this.#platform.candidates(runnable.format, this.#prepared.settings);
    const opened = await openOnBest(
      isExpendable ? ({ ...runnable, expendable: buffer } as Runnable) : runnable,
      candidates,
      needs,
    );
    if (!isExpendable) await keep();
    return { opened, facts, sets };
  }

  /** A GPU may still be faster than the stored session, and only then is the model's file read. */
  async #resume(
    { session, facts }: StoredModel,
    read: () => Promise<ReadResult>,
    { needs }: PlannedModel,
  ): Promise<Started> {
    const openOn = async (engine: Engine) => (engine.artifacts ? session : engine.open((await read()).runnable, needs));
    const candidates = this.#platform.candidates('onnx', this.#prepared.settings);
    return { opened: await openOnBest({ format: 'onnx', openOn }, candidates, needs), facts, sets: [] };
  }

  async #openFile(model: PlannedModel, request: ModelRequest, isCompared: boolean): Promise<LoadedModel> {
    const files = await this.store.open({ ...model, ...request });
    // The step has yet to read it. If it refuses it, `evictFailedModels` undoes this.
    this.#cacheEntries.push({ model: request.model, forget: files.forget });
    await files.keep();
    const fingerprint = isCompared ? await fingerprintOf(files, model.sha256) : undefined;
    return { ...plainFile(request.model, files), fingerprint };
  }

  async #fetch(model: PlannedModel, request: ModelRequest): Promise<FetchedModel> {
    const track = ({ forget }: StoredFiles): unknown => this.#cacheEntries.push({ model: request.model, forget });
    const early = this.#prepared.fetched?.get(request.model);
    this.#prepared.fetched?.delete(request.model);
    for (const { files } of early?.sets ?? []) track(files);
    return early ?? fetchModel(this.store, model, request, track);
  }

  /** About a GPU that could not be used, or else each model that asked for one and got none; then those of the formats. */
  get notices(): string[] {
    const notices = [...this.#backends].flatMap(([model, { name, reason, notice }]) => {
      const isOnCpu = ['cpu', 'wasm'].includes(name) && !this.onTrial.has(model);
      const missedGpu = this.#prepared.plan.models[model]?.prefer && isOnCpu;
      return notice ?? (missedGpu ? `The model "${model}" asks for a GPU, and runs on ${name}. ${reason}` : []);
    });
    return [...new Set([...notices, ...this.#formatNotices])];
  }

  /** Removes a rejected model from the cache, so that a corrected file at the same address is downloaded. */
  async evictFailedModels({ code, where }: InferloomError): Promise<void> {
    if (!['invalid-model', 'unsupported-model', 'server-mismatch'].includes(code)) return;
    const failed = this.#cacheEntries.filter(({ model }) => (where.model ?? model) === model);
    await Promise.all(failed.map(({ forget }) => forget()));
  }

  get backend(): BackendInfo {
    const planned = Object.entries(this.#prepared.plan.models).filter(([, { needs }]) => !needs.file);
    const names = planned.map(([name]) => name).filter((name) => this.#backends.has(name));
    const all = names.map((name) => this.#backends.get(name) as ModelBackend);
    const main = all.find(({ name }) => name !== 'wasm') ?? all.find(({ engine }) => engine !== 'tfjs') ?? all[0];
    const { name, reason, threads, threadsReason } = main ?? {
      name: 'none' as const,
      reason: planned.length > 0 ? 'No model has been loaded on this device.' : 'The pipeline has no model.',
      threads: 1,
      threadsReason: 'Steps run on the worker itself.',
    };
    const models = Object.fromEntries(names.map((each, index) => [each, all[index] as ModelBackend]));
    return { name, reason, threads, threadsReason, models };
  }
}

/** Sidecars are left out: which of them are read depends on the pipeline, and not on the model. */
export async function fingerprintOf(
  { name, bytes, read, sidecars }: StoredFiles,
  pinned: string | undefined,
): Promise<Fingerprint> {
  const others = [...read].filter(([file]) => file !== name && !sidecars.has(file)).map(([, content]) => content);
  const hashes = [pinned?.toLowerCase() ?? (await sha256(bytes)), ...(await Promise.all(others.map(sha256))).sort()];
  return { hashes, bytes: others.reduce((sum, { length }) => sum + length, bytes.length) };
}

/** The SHA-256 of a model's one file or, when it has several, of their hashes. Another part of a graph is another model. */
export async function hashOf({ hashes: own }: Fingerprint, graph?: GraphChoice): Promise<string> {
  const hashes = graph ? [...own, JSON.stringify([graph.feeds, graph.fetches, graph.tags, graph.signature])] : own;
  return hashes.length === 1 ? (hashes[0] as string) : sha256(new TextEncoder().encode(hashes.toSorted().join()));
}
