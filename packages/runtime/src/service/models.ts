import {
  InferloomError,
  type LoadedModel,
  type LoadedPlan,
  loadPlan,
  type PlannedModel,
  type Session,
} from '@inferloom/core';
import { type ModelBackend, openOnBest } from '@inferloom/engines/choose';
import type { ReadModel } from '@inferloom/formats/format';
import { readLabels } from '@inferloom/formats/labels';
import { readModel } from '@inferloom/formats/read-model';
import { sha256 } from '@inferloom/store/hash';
import type { Progress } from '@inferloom/store/host';
import { type FileRequest, ModelStore, type StoredFiles } from '@inferloom/store/store';
import type { BackendInfo } from '../api';
import type { Platform } from './platform';
import type { Prepared } from './prepare';

export interface FetchedModel extends ReadModel {
  /** Its own files, then those of its labels, each with the source that named them. */
  sets: { source: PlannedModel['source']; files: StoredFiles }[];
}

/** Gets and reads one model, with its labels. `onOpen` hears of each set of files, even if reading it then fails. */
export async function fetchModel(
  store: ModelStore,
  model: PlannedModel,
  request: Pick<FileRequest, 'model' | 'base' | 'signal'>,
  onOpen?: (files: StoredFiles) => void,
): Promise<FetchedModel> {
  const sets: FetchedModel['sets'] = [];
  const open = async (config: Pick<FileRequest, 'source' | 'sha256' | 'files'>): Promise<StoredFiles> => {
    const files = await store.open({ ...config, ...request });
    onOpen?.(files);
    sets.push({ source: config.source, files });
    return files;
  };
  const read = await readModel(await open(model), model.needs);
  if (typeof model.labels !== 'string') return { ...read, labels: model.labels ?? read.labels, sets };
  const { bytes, address } = await open({ source: model.labels });
  return { ...read, labels: readLabels(bytes, address), sets };
}

/** Loads a plan's models on the best backends that take them, then its steps. */
export async function loadPrepared(
  { plan, settings, baseOf }: Prepared,
  platform: Platform,
  onProgress: (progress: Progress) => void,
): Promise<{ pipeline: LoadedPlan; backend: BackendInfo; onGpu: Session[] }> {
  const store = new ModelStore(platform.store, { ...settings, pipeline: plan.name, onProgress });
  const backends = new Map<string, ModelBackend>();
  const onGpu: Session[] = [];
  const forgetters: { model: string; forget(): Promise<void> }[] = [];

  async function openModel(name: string, model: PlannedModel, signal: AbortSignal): Promise<LoadedModel> {
    const request = { model: name, base: baseOf(name), signal };
    const { program, labels, preprocessing, identity, sets } = await fetchModel(store, model, request, ({ forget }) =>
      forgetters.push({ model: name, forget }),
    );
    const { session, backend } = await openOnBest(program, platform.candidates(program.format, settings), model.needs);
    await Promise.all(sets.map(({ files }) => files.keep()));
    backends.set(name, backend);
    if (session.gpu) onGpu.push(session);
    const info = {
      name,
      labels,
      preprocessing,
      identity: model.needs.identity ? (identity ?? (await hashOf(model, sets))) : undefined,
    };
    return { ...session, ...info, batched: session.batched && model.batch !== false };
  }

  try {
    const pipeline = await loadPlan(plan, { openModel, nextTask: platform.nextTask });
    return {
      pipeline,
      onGpu,
      backend: summarise(Object.keys(plan.models).map((name) => [name, backends.get(name) as ModelBackend])),
    };
  } catch (thrown) {
    // Whoever put the wrong file at an address will put the right one there, and the cache must not hide it.
    if (thrown instanceof InferloomError && ['invalid-model', 'unsupported-model'].includes(thrown.code)) {
      const blamed = forgetters.filter(({ model }) => (thrown.where.model ?? model) === model);
      await Promise.all(blamed.map(({ forget }) => forget()));
    }
    throw thrown;
  }
}

/** The SHA-256 of a model's one file or, when it has several, of their hashes. */
async function hashOf({ quantisedFrom, sha256: pinned }: PlannedModel, [own]: FetchedModel['sets']): Promise<string> {
  const files = [...(own?.files.read.values() ?? [])];
  const known = quantisedFrom ?? (files.length === 1 ? pinned : undefined);
  if (known) return known.toLowerCase();
  const hashes = (await Promise.all(files.map(sha256))).sort();
  return hashes.length === 1 ? (hashes[0] as string) : sha256(new TextEncoder().encode(hashes.join()));
}

function summarise(entries: [string, ModelBackend][]): BackendInfo {
  const all = entries.map(([, backend]) => backend);
  const main = all.find(({ name }) => name !== 'wasm') ?? all.find(({ engine }) => engine !== 'tfjs') ?? all[0];
  const none = {
    name: 'none',
    reason: 'The pipeline has no model.',
    threads: 1,
    threadsReason: 'Steps run on the worker itself.',
  } as const;
  const { name, reason, threads, threadsReason } = main ?? none;
  return { name, reason, threads, threadsReason, models: Object.fromEntries(entries) };
}
