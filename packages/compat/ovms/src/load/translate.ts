import { failure, isRecord, type ModelConfig, type ModelSource, toModelConfig } from '@inferloom/core';
import { type FetchedModel, fetchModel } from '@inferloom/runtime/service/models';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import { allBuiltInSteps } from '@inferloom/runtime/service/steps';
import { resolveAddress } from '@inferloom/store/source';
import { ModelStore } from '@inferloom/store/store';
import type { OvmsHost, Ports, Servable, TranslateOptions, Translation } from '../types';
import type { Listing } from './folders';

export function isOvms({ document: { value } }: OpenedConfig): boolean {
  return isRecord(value) && Object.keys(value).some((key) => /_config_list$/i.test(key));
}

interface Options extends Pick<TranslateOptions, 'draft' | 'without'>, Pick<OvmsHost, 'spell'> {
  /** Takes each model that was read for its ports, by its native name, so that it need not be read again. */
  fetched?: Map<string, FetchedModel>;
  /** Stands between the translator and the reading of a model's file, for a caller that translates again and again. */
  remember?(model: ModelConfig, read: () => Promise<Ports>): Promise<Ports>;
}

/** Translates every model and pipeline of an OVMS config, or the one that the `pipeline` option names. */
export async function translateAll(
  opened: OpenedConfig,
  { draft, without, spell, fetched, remember = (_, read) => read() }: Options = {},
): Promise<Translation & { listing: Listing }> {
  const { translateOvms, chooseServable, folderHost, readListing } = await import('./on-demand');
  const { document, base, request, platform, settings, swaps, onProgress, ovms } = opened;
  const listing = await readListing(settings.mirror, platform.store);
  const host: OvmsHost = {
    ...folderHost(base, listing, platform.store),
    spell,
    ports: (config, { model, pipeline }) =>
      remember(config, async () => {
        const swap = Object.hasOwn(swaps, model) ? toModelConfig(swaps[model] as ModelSource) : undefined;
        const store = new ModelStore(platform.store, { ...settings, pipeline, onProgress });
        const planned = { ...config, ...swap, needs: {} };
        const read = await fetchModel(store, planned, { model, base: swap ? request.base : base });
        if (read.runnable.format !== 'onnx') {
          throw failure(
            'unsupported-model',
            'Its inputs are known only once it runs.',
            'Use OpenVINO IR or ONNX here.',
          );
        }
        if (fetched) fetched.set(model, read);
        else await Promise.all(read.sets.map(({ files }) => files.keep()));
        return read.runnable;
      }),
    async steps(paths) {
      const modules = [...opened.modules, ...paths.map((path) => resolveAddress(path, base, platform.store))];
      return [...(await allBuiltInSteps()), ...(await platform.loadSteps(modules))];
    },
  };
  const only = ovms.pipeline === undefined ? undefined : chooseServable(document, ovms.pipeline);
  const options = { only, draft, without, abortOnZeroShards: ovms.abortOnZeroShards, replaced: Object.keys(swaps) };
  return { ...(await translateOvms(document, host, options)), listing };
}

/** The pipeline or the model to run, in its highest version that can be read. */
export async function translateOne(
  opened: OpenedConfig,
  options?: Options,
): Promise<{ servable: Servable; notices: string[] }> {
  const pipeline = (await import('./on-demand')).chooseServable(opened.document, opened.ovms.pipeline);
  const { servables, unavailable, notices } = await translateAll(
    { ...opened, ovms: { ...opened.ovms, pipeline } },
    options,
  );
  const servable = servables.at(-1);
  if (!servable) throw unavailable.at(-1)?.error;
  const passedOver = unavailable.map(({ error }) => error.message);
  return { servable, notices: [...notices.map(({ message }) => message), ...passedOver] };
}
