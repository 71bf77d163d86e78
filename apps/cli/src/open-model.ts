import { DownloadBar, type ModelFlags } from '@inferloom/command';
import type { Config, PlannedModel } from '@inferloom/core';
import { configPlatform } from '@inferloom/node/config-platform';
import { type FetchedModel, fetchModel } from '@inferloom/runtime/service/fetch-model';
import { storeFor } from '@inferloom/runtime/service/models';
import { prepareOpened } from '@inferloom/runtime/service/prepare';
import type { StoredFiles } from '@inferloom/store/store';
import { shell } from './shell';
import { parsePairs } from './yaml-flags';

/** The flags of the commands that take one model in place of a pipeline. */
export type SourceFlags = Pick<ModelFlags, 'mirror' | 'cache'> & { set?: Record<string, string> };

/** Gets and reads a model as a pipeline would, with its settings checked by the config's own schema. */
export async function openModel(
  source: string,
  { set = {}, mirror, cache }: SourceFlags,
  { needs, onOpen }: { needs?: PlannedModel['needs']; onOpen?(files: StoredFiles): void } = {},
): Promise<FetchedModel> {
  const settings = parsePairs('--set', set);
  const config: Config = {
    inputs: { input: 'tensor' },
    models: { model: { ...settings, source } },
    steps: { run: { use: 'model.run', with: { model: 'model' }, in: { input: 'input' } } },
    outputs: { output: 'run.output' },
  };
  const prepared = await prepareOpened(await shell.openConfig(config, { mirror, cache }));
  const bar = new DownloadBar();
  const store = storeFor(prepared, configPlatform, bar.update);
  const planned = prepared.plan.models.model as PlannedModel;
  const request = { model: 'model', base: prepared.baseOf('model') };
  const model = await fetchModel(store, needs ? { ...planned, needs } : planned, request, onOpen).finally(bar.stop);
  await Promise.all(model.sets.map(({ files }) => files.keep()));
  return model;
}
