import { type ModelFlags, optionsOf } from '@inferloom/command/flags';
import type { ConfigFormat, ConfigFormatHooks } from '@inferloom/command/pack';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import { PACKS } from './packs';
import { shell } from './shell';

export const FORMATS = PACKS.flatMap(({ configFormat }) => configFormat ?? []);

export const formatOptionsOf = (flags: object): object =>
  Object.assign({}, ...FORMATS.map((format) => format.optionsOf?.(flags)));

export interface RecognisedConfig {
  opened: OpenedConfig;
  /** Neither is set for a native config. */
  format?: ConfigFormat;
  hooks?: ConfigFormatHooks;
}

/** Reads a preset or a config file, and detects its format. */
export async function readConfig(
  pipeline: string,
  flags: ModelFlags,
  formatOptions = formatOptionsOf(flags),
): Promise<RecognisedConfig> {
  const opened = await shell.openConfig(await shell.configOf(pipeline, { option: flags.option }), {
    ...optionsOf(flags),
    ...formatOptions,
  });
  for (const format of FORMATS) {
    const hooks = await format.load();
    if (hooks.matches(opened)) return { opened, format, hooks };
  }
  return { opened };
}
