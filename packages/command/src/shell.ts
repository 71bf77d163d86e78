import type { Config } from '@inferloom/core';
import type { Backend } from '@inferloom/engines/opened';
import type { BaseOptions, Pipeline } from '@inferloom/runtime/api';
import type { StartWorker } from '@inferloom/runtime/handle/connection';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import type { DaemonOptions } from '@inferloom/serving/daemon';

export type PipelineOptions = BaseOptions<Backend>;

/** What a command asks of a preset. */
export interface PresetOptions {
  /** A preset that cannot track ignores it. */
  track?: boolean;
  /** The preset's own options, as YAML. */
  option?: Record<string, string>;
}

/** What a pack's command needs from the layers above it: the Node platform, the server and the other packs. */
export interface Shell {
  /** The names of all packs' presets. */
  presets: string[];
  /** A preset's config, or else the path or URL as it was given. */
  configOf(pipeline: string, options?: PresetOptions): Promise<Config | string>;
  /** Reads a config on this thread, and loads no model. */
  openConfig(config: unknown, options: object): Promise<OpenedConfig>;
  createPipeline(config: Config | string, options: PipelineOptions): Promise<Pipeline>;
  /** Gives the function that starts a worker thread, for a command that makes calls of its own to one. */
  threadStarter(): Promise<StartWorker>;
  runDaemon(options: DaemonOptions): Promise<void>;
}
