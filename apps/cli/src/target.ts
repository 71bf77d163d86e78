import { existsSync } from 'node:fs';
import { type Config, failure, nearest, type RunOn } from '@inferloom/core';
import { faces } from '@inferloom/faces/preset';
import { configPlatform } from '@inferloom/node/config-platform';
import { type OpenedConfig, openConfig } from '@inferloom/runtime/service/open-config';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { classify } from '@inferloom/vision/preset';
import { printable } from './terminal';

/** The flags that every command takes. */
export interface ModelFlags {
  model?: Record<string, string>;
  mirror?: string;
  cache: boolean;
  runOn?: Record<string, RunOn>;
}

/** The flags that only an OVMS config takes. */
export interface OvmsFlags {
  pipeline?: string;
  abortOnZeroShards?: boolean;
}

const PRESETS = new Map<string, () => Config>([
  ['faces', faces],
  ['classify', classify],
]);

/** A preset's config, or else the path or URL as it was given. */
export function configOf(pipeline: string): Config | string {
  const preset = PRESETS.get(pipeline.toLowerCase());
  if (preset) return preset();
  if (/[./\\]/.test(pipeline) || existsSync(pipeline)) return pipeline;
  const meant = nearest(pipeline, [...PRESETS.keys()]);
  throw failure(
    'invalid-options',
    `There is no pipeline or file "${pipeline}".`,
    meant ? `Did you mean "${meant}"?` : 'Name "faces", "classify", or a YAML or JSON config.',
  );
}

export function optionsOf({
  model,
  mirror,
  cache,
  runOn,
}: ModelFlags): Omit<ModelFlags, 'model'> & { models?: Record<string, string> } {
  return { models: model, mirror, cache, runOn };
}

/** Reads a pipeline's config in this thread, for the commands that run no model. */
export function openTarget(target: string, flags: ModelFlags & OvmsFlags): Promise<OpenedConfig> {
  const { pipeline, abortOnZeroShards } = flags;
  const options = { ...optionsOf(flags), pipeline, abortOnZeroShards };
  return openConfig({ config: configOf(target), base: workingFolder(), modules: [], options }, configPlatform);
}

export function printNotices(notices: string[]): void {
  for (const notice of notices) console.error(printable(`notice: ${notice}`));
}
