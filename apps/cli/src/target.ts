import { existsSync } from 'node:fs';
import { type Config, failure, nearest, type RunOn } from '@inferloom/core';
import { faces } from '@inferloom/faces/preset';
import { configPlatform } from '@inferloom/node/config-platform';
import { workingFolder } from '@inferloom/node/working-folder';
import { type Prepared, prepare } from '@inferloom/runtime/service/prepare';
import { classify } from '@inferloom/vision/preset';

/** The flags that every command takes. */
export interface ModelFlags {
  model?: Record<string, string>;
  mirror?: string;
  cache: boolean;
  runOn?: Record<string, RunOn>;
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

/** Checks a pipeline in this thread, for the commands that run no model. */
export function prepareTarget(pipeline: string, flags: ModelFlags): Promise<Prepared> {
  return prepare(
    { config: configOf(pipeline), base: workingFolder(), modules: [], options: optionsOf(flags) },
    configPlatform,
  );
}
