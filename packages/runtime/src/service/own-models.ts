import type { PlannedModel } from '@inferloom/core';
import { readLabels } from '@inferloom/formats/labels';
import type { StoreHost } from '@inferloom/store/host';
import type { ModelStore, StoredFiles } from '@inferloom/store/store';
import { sourceOf } from '../offload/source';
import { fetchEntry } from './fetch-model';
import { fingerprintOf } from './models';
import type { Prepared } from './prepare';

export type OwnModels = ReturnType<typeof ownModels>;

/** What can be learnt of the models that are left to a server, without loading them. */
export function ownModels({ plan, baseOf }: Prepared, store: ModelStore, host: StoreHost) {
  const modelOf = (name: string): PlannedModel => plan.models[name] as PlannedModel;
  const requestFor = (name: string): { model: string; base: string } => ({ model: name, base: baseOf(name) });
  return {
    sourceOf: (name: string) => sourceOf(modelOf(name), baseOf(name), host),
    /** A model's labels, where this config gives them. */
    async labelsOf(name: string): Promise<string[] | undefined> {
      const source = modelOf(name).labels;
      if (typeof source !== 'string') return source;
      const files = await store.open({ source, ...requestFor(name) });
      const labels = readLabels(files.bytes, files.address);
      await files.keep();
      return labels;
    },
    /** The hashes that a mirror lists for it, the main file's first. */
    listedHashesOf: (name: string) => store.listedHashes({ ...modelOf(name), ...requestFor(name) }),
    /** Reads its main file, or all of its files, and opens no engine. */
    async readHashesOf(name: string, isWhole: boolean): Promise<string[]> {
      const model = modelOf(name);
      // Only reading a model shows which other files it has.
      const needs = isWhole ? model.needs : { file: true };
      const { sets } = await fetchEntry(store, { ...model, needs }, requestFor(name));
      return (await fingerprintOf(sets[0]?.files as StoredFiles, model.sha256)).hashes;
    },
  };
}
