import type { AnyStep, ConfigDocument, ModelConfig } from '@inferloom/core';
import type { StoreHost } from '@inferloom/store/host';
import type * as z from 'zod/mini';
import type { LoadRequest } from '../protocol';
import type { FetchedModel } from './fetch-model';
import type { Settings } from './settings';

/** Another tool's config format. A config in it is translated to a native one before it is checked. */
export interface Dialect {
  /** Completes the sentence "This option is for …", as "an OVMS config" does. */
  description: string;
  /** The options of `createPipeline` that only this dialect takes. Each must be optional. */
  options?: z.core.$ZodShape;
  /** The config has not been checked, so it may be any value. */
  recognises(config: unknown): boolean;
  /** For a `draft`, a file that this machine lacks is a notice and not an error. */
  translate(source: ConfigSource, options: { draft: boolean }): Promise<Translated>;
}

/** A config that has been read but not checked, with what a translator needs from the runtime. */
export interface ConfigSource {
  request: LoadRequest;
  document: ConfigDocument;
  /** What its relative paths start from. */
  base: string;
  settings: Settings;
  /** The `models` option: the caller's replacements, by model name. */
  swaps: Record<string, unknown>;
  /** The values of the dialect's own options. */
  dialectOptions: Record<string, unknown>;
  store: StoreHost;
  /** Every built-in step, then the user's own, including those of these modules. */
  allSteps(modules: string[]): Promise<AnyStep[]>;
  /** Downloads and reads a model, or the caller's replacement for it. */
  readModel(config: ModelConfig, names: { model: string; pipeline: string }): Promise<FetchedModel>;
}

export interface Translated {
  /** The native config. */
  document: ConfigDocument;
  /** What the translation ignored or changed. */
  notices: string[];
  /** Models that the translation has already read, by their names in the native config. */
  fetched?: Map<string, FetchedModel>;
  /** What a model's relative source starts from, if that is not the config's `base`. */
  baseOf?(source: string): string;
}
