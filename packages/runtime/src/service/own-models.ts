import type { PlannedModel } from '@inferloom/core';
import { readLabels } from '@inferloom/formats/labels';
import type { StoreHost } from '@inferloom/store/host';
import type { ModelStore, StoredFiles } from '@inferloom/store/store';
import type { OwnModels } from '../offload/agreed-models';
import { fetchEntry } from './fetch-model';
import { fingerprintOf } from './models';
import type { Prepared } from './prepare';

/** What can be learnt of the models that are left to a server, without loading them. */
export function ownModels({ plan, baseOf }: Prepared, store: ModelStore, host: StoreHost): OwnModels {
  const modelOf = (name: string): PlannedModel => plan.models[name] as PlannedModel;
  const requestFor = (name: string): { model: string; base: string } => ({ model: name, base: baseOf(name) });
  return {
    host,
    baseOf,
    async labelsOf(name) {
      const source = modelOf(name).labels;
      if (typeof source !== 'string') return source;
      const files = await store.open({ source, ...requestFor(name) });
      const labels = readLabels(files.bytes, files.address);
      await files.keep();
      return labels;
    },
    listedHashesOf: (name) => store.listedHashes({ ...modelOf(name), ...requestFor(name) }),
    async readHashesOf(name, isWhole) {
      const model = modelOf(name);
      // Only reading a model shows which other files it has.
      const needs = isWhole ? model.needs : { file: true };
      const { sets } = await fetchEntry(store, { ...model, needs }, requestFor(name));
      return (await fingerprintOf(sets[0]?.files as StoredFiles, model.sha256)).hashes;
    },
  };
}
