import { existsSync } from 'node:fs';
import type { PresetOptions, Shell } from '@inferloom/command/shell';
import type { Config } from '@inferloom/core';
import { failure } from '@inferloom/core/errors';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { isHubName } from '@inferloom/store/source';
import { PACKS } from './packs';

const PRESETS = new Map(PACKS.flatMap(({ presets = {} }) => Object.entries(presets)));
const presets = [...PRESETS.keys()];

/** What a pipeline argument may be. */
export const PIPELINE_HELP = `${presets.map((name) => `"${name}"`).join(', ')}, or a YAML or JSON config`;

async function configOf(pipeline: string, { option, track }: PresetOptions = {}): Promise<Config | string> {
  const preset = PRESETS.get(pipeline.toLowerCase());
  if (preset) return preset(option ? (await import('./yaml-flags')).parsePairs('--option', option) : {}, track);
  if (isHubName(pipeline)) {
    const remedy = `Name ${PIPELINE_HELP}, and give the model as in --model classifier=${pipeline}.`;
    throw failure('invalid-options', `${pipeline} is a model, and not a pipeline.`, remedy);
  }
  if (/[./\\]/.test(pipeline) || existsSync(pipeline)) {
    if (!option) return pipeline;
    throw failure('invalid-options', `--option is for presets, and ${pipeline} is a config.`, 'Set it in that file.');
  }
  const meant = (await import('@inferloom/core/suggest')).nearest(pipeline, presets);
  const remedy = meant ? `Did you mean "${meant}"?` : `Name ${PIPELINE_HELP}.`;
  throw failure('invalid-options', `There is no pipeline or file "${pipeline}".`, remedy);
}

export const shell: Shell = {
  presets,
  configOf,
  async openConfig(config, options) {
    const { configPlatform } = await import('@inferloom/node/config-platform');
    const { openConfig } = await import('@inferloom/runtime/service/open-config');
    return openConfig({ config, base: workingFolder(), modules: [], options }, configPlatform);
  },
  createPipeline: async (config, options) => (await import('@inferloom/node/index')).createPipeline(config, options),
  threadStarter: async () => (await import('@inferloom/node/thread')).startThread,
  runDaemon: async (options) => (await import('@inferloom/server/node/daemon')).runDaemon(options),
};
