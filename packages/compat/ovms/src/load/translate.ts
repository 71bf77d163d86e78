import { failure, type ModelConfig } from '@inferloom/core';
import type { ConfigSource, Translated } from '@inferloom/runtime/service/dialect';
import type { FetchedModel } from '@inferloom/runtime/service/fetch-model';
import { chooseServable, translateOvms } from '../translate';
import type { OvmsHost, OvmsOptions, Ports, Servable, TranslateOptions, Translation } from '../types';
import { folderHost, type Listing, readListing } from './folders';

interface Options extends Pick<TranslateOptions, 'draft' | 'without'>, Pick<OvmsHost, 'spell'> {
  /** Collects each model that was read for its ports, by its native name, so that it need not be read again. */
  fetched?: Map<string, FetchedModel>;
  /** Wraps the reading of a model's file, so that a caller that translates repeatedly can cache it. */
  remember?(model: ModelConfig, read: () => Promise<Ports>): Promise<Ports>;
}

/** Translates every model and pipeline of an OVMS config, or the one that the `pipeline` option names. */
export async function translateAll(
  source: ConfigSource,
  { draft, without, spell, fetched, remember = (_, read) => read() }: Options = {},
): Promise<Translation & { listing: Listing }> {
  const { document, base, store, settings, swaps } = source;
  const { pipeline, abortOnZeroShards }: OvmsOptions = source.dialectOptions;
  const listing = await readListing(settings.mirror, store);
  const host: OvmsHost = {
    ...folderHost(base, listing, store),
    spell,
    ports: (config, names) =>
      remember(config, async () => {
        const read = await source.readModel(config, names);
        const reason = 'Its inputs are known only once it runs.';
        if (read.runnable.format !== 'onnx')
          throw failure('unsupported-model', reason, 'Use OpenVINO IR or ONNX here.');
        if (fetched) fetched.set(names.model, read);
        else await Promise.all(read.sets.map(({ files }) => files.keep()));
        return read.runnable;
      }),
    steps: source.allSteps,
  };
  const only = pipeline === undefined ? undefined : chooseServable(document, pipeline);
  const options = { only, draft, without, abortOnZeroShards, replaced: Object.keys(swaps) };
  return { ...(await translateOvms(document, host, options)), listing };
}

/** The pipeline or the model to run, in its highest version that can be read. */
export async function translateOne(
  source: ConfigSource,
  options?: Options,
): Promise<{ servable: Servable; notices: string[] }> {
  const given: OvmsOptions = source.dialectOptions;
  const dialectOptions = { ...given, pipeline: chooseServable(source.document, given.pipeline) };
  const { servables, unavailable, notices } = await translateAll({ ...source, dialectOptions }, options);
  const servable = servables.at(-1);
  if (!servable) throw unavailable.at(-1)?.error;
  const skipped = unavailable.map(({ error }) => error.message);
  return { servable, notices: [...notices.map(({ message }) => message), ...skipped] };
}

export async function translateToRun(source: ConfigSource, { draft }: { draft: boolean }): Promise<Translated> {
  const fetched = new Map<string, FetchedModel>();
  const { servable, notices } = await translateOne(source, { draft, fetched });
  return { document: { value: servable.config }, notices, fetched };
}
