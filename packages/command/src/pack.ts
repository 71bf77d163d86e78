// What a pack adds to the `inferloom` command.

import type { Config, Image, ModelInfo } from '@inferloom/core';
import type { RunOptions } from '@inferloom/runtime/api';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import type { Prepared } from '@inferloom/runtime/service/prepare';
import type { FrameResult } from '@inferloom/runtime/stream/recorded';
import type { Deployment, Extension, Log } from '@inferloom/serving';
import type { Command } from 'commander';
import type { BatchFlags } from './batch';
import type { InputBinding } from './bind-inputs';
import type { InputFile } from './list-inputs';
import type { PresetOptions, Shell } from './shell';

export type BuiltInCommand = 'run' | 'serve' | 'check' | 'inspect' | 'convert' | 'pull' | 'quantize';

/** Commands for the program, or flags for a command. */
export interface Addition<Name = string> {
  /** The command or flag that they come before in the help. By default they come last. */
  before?: Name;
  add(command: Command, shell: Shell): unknown;
}

/**
 * Every pack's object is loaded at each start, even for `--help`. So it only declares, and its functions `import()` the
 * code that does the work. `Flags` are the parsed values of the flags that it adds.
 */
export interface PackCli<Flags = object> {
  /** Configs that can be named in place of a file, by their lower-case names. `options` are those of `--option`, and `track` asks for ids. */
  presets?: Record<string, (options: object, track?: boolean) => Promise<Config>>;
  commands?: Addition<BuiltInCommand>;
  flags?: Partial<Record<BuiltInCommand, Addition>>;
  configFormat?: ConfigFormat<Flags>;
  /** Does the work of `run` itself, for inputs of its own kind. It gives `undefined` for others. */
  runInstead?(request: RunRequest<Flags>): Promise<void> | undefined;
  /** Called by `run` before the pipeline loads. */
  runHooks?(request: RunRequest<Flags>): Promise<RunHooks | RunHooks[] | undefined>;
  /** A short form of one of the pack's values, for the table that `run` prints. `field` is its key in a list's item. */
  summarise?(value: unknown, field?: string): string | undefined;
  /** Called by `serve` before the server starts. */
  serve?(request: ServeRequest<Flags>): Promise<ServeHooks | undefined>;
  /** For `quantize`: the pipeline that prepares this model's samples, if the pack recognises the model. */
  samplePipeline?(model: ModelInfo): Promise<SamplePipeline | undefined>;
}

/** Another server's config files. */
export interface ConfigFormat<Flags = object> {
  name: string;
  /** Top-level keys that mark such a file, for error messages. */
  keys: string[];
  /** The options of `createPipeline` that the pack's flags set. */
  optionsOf?(flags: Flags): object;
  load(): Promise<ConfigFormatHooks>;
}

export interface ConfigFormatHooks {
  matches(opened: OpenedConfig): boolean;
  /** The equivalent native config. */
  convert(opened: OpenedConfig): Promise<{ config: unknown; notices: string[] }>;
  /** For a config with several pipelines: checks them all, and prints the report. */
  check?(opened: OpenedConfig, file: string): Promise<void>;
  /** For a config with several pipelines: their plans, and JSON files to write beside the mirror's manifest. */
  pull?(opened: OpenedConfig, mirror: string): Promise<{ plans: Prepared[]; files: Record<string, unknown> }>;
  /** The names that `serve --model` may replace, where loading the config does not check them. */
  modelNames?(opened: OpenedConfig): string[];
}

export interface RunRequest<Flags = object> {
  pipeline: string;
  paths: string[];
  flags: Flags & BatchFlags & PresetOptions & { input?: Record<string, string>; videos?: boolean };
  /** What the config formats' flags add to the pipeline's options. */
  formatOptions: object;
  shell: Shell;
}

export type VideoResults = AsyncIterable<FrameResult<Image>>;

export interface RunHooks {
  /** Where `write` puts its files. It is not searched for inputs. */
  outputFolder?: string;
  start?(files: InputFile[], binding: InputBinding): void | Promise<void>;
  /** For this file's run. */
  runOptions?(file: InputFile): RunOptions;
  transform?(outputs: Record<string, unknown>): Record<string, unknown>;
  /** Called after every `transform`, and not counted in the input's time. */
  write?(file: InputFile, outputs: Record<string, unknown>): Promise<void>;
  /** For a video, in place of `transform` and `write`. It passes each frame's result on, in order, and leaves its image as it is. */
  video?(file: InputFile, results: VideoResults): VideoResults;
  close?(): Promise<void>;
}

export interface ServeRequest<Flags = object> {
  flags: Flags & { watch?: boolean; grpcPort?: number };
  /** The configs in the pack's `configFormat`. */
  deployments: Deployment[];
  log: Log;
  shell: Shell;
}

export interface ServeHooks {
  /** Options for `createServer`. */
  options?: object;
  extension?: Extension;
  /** The request's deployments that are to be served as native ones are. */
  pipelines?: Deployment[];
  /** Gets a copy of the log. */
  onLog?(text: string): void;
  close?(): Promise<void>;
}

export interface SamplePipeline {
  config: Config;
  /** The config's model that the one being quantised replaces. */
  model: string;
}
