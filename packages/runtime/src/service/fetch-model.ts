import { formatSettingsOf, type PlannedModel } from '@inferloom/core';
import type { ReadModel } from '@inferloom/formats/format';
import { readLabels } from '@inferloom/formats/labels';
import { readModel } from '@inferloom/formats/read-model';
import { vetCheckpoint } from '@inferloom/formats/safetensors/vet';
import type { FileRequest, ModelStore, StoredFiles } from '@inferloom/store/store';

export type ModelRequest = Pick<FileRequest, 'model' | 'base' | 'signal' | 'mayShrink'>;

export interface FetchedModel extends ReadModel {
  /** Its own files, then those of its labels, each with the source that named them. */
  sets: { source: PlannedModel['source']; files: StoredFiles }[];
}

/** Gets and reads one model, with its labels. `onOpen` is called for each set of files, even if reading then fails. */
export async function fetchModel(
  store: ModelStore,
  model: PlannedModel,
  request: ModelRequest,
  onOpen?: (files: StoredFiles) => void,
): Promise<FetchedModel> {
  const sets: FetchedModel['sets'] = [];
  const open = async (config: Pick<FileRequest, 'source' | 'sha256' | 'files'>): Promise<StoredFiles> => {
    const files = await store.open({ ...config, ...request, vet: (own) => vetCheckpoint(own, model.embed) });
    onOpen?.(files);
    sets.push({ source: config.source, files });
    return files;
  };
  const { needs } = model;
  const labels = needs.labels && !model.labels;
  const options = { ...needs, labels, ...formatSettingsOf(model) };
  const read = await readModel(await open(model), options);
  if (typeof model.labels !== 'string') return { ...read, labels: model.labels ?? read.labels, sets };
  const { bytes, address } = await open({ source: model.labels });
  return { ...read, labels: readLabels(bytes, address), sets };
}

/** Gets the files of an entry under `models`, which may be a plain file. */
export async function fetchEntry(
  store: ModelStore,
  model: PlannedModel,
  request: ModelRequest,
): Promise<Pick<FetchedModel, 'sets' | 'labels'>> {
  if (!model.needs.file) return fetchModel(store, model, request);
  return { sets: [{ source: model.source, files: await store.open({ ...model, ...request }) }] };
}
