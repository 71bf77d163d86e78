import type { AnyStep, Config, ElementType, InferloomError, ModelConfig, Notice, Port } from '@inferloom/core';
import type { Metrics } from './schema';

export type Ports = Record<'inputs' | 'outputs', Port[]>;

/** The options of `createPipeline` that only an OVMS config takes. */
export interface OvmsOptions {
  /** For an OVMS config with several pipelines or models: the one to run. */
  pipeline?: string;
  /** For an OVMS config: a run in which a node makes no shards rejects with `no-content`, as OVMS aborts it. */
  abortOnZeroShards?: boolean;
}

/** What the translator needs from outside. A path is as the config spells it, so a relative one starts at the config. */
export interface OvmsHost {
  /** The names in a folder; `undefined` when there is none. A host that cannot list tries the `likely` ones. */
  list(folder: string, likely: string[]): Promise<string[] | undefined>;
  read(file: string): Promise<Uint8Array>;
  /** A model's inputs and outputs, once it has its `shapes`. The names are those in the native config. */
  ports(model: ModelConfig, names: { model: string; pipeline: string }): Promise<Ports>;
  /** The built-in steps, then the user's own, with those of these modules. */
  steps(modules: string[]): Promise<readonly AnyStep[]>;
  /** How the native config spells a path. Without this, it stays as it is. */
  spell?(path: string): string;
}

export interface TranslateOptions extends Pick<OvmsOptions, 'abortOnZeroShards'> {
  /** Translates only the model or the pipeline of this name. */
  only?: string;
  /** Models that the caller has another source for, so that no folder is looked at. The host reads that source. */
  replaced?: string[];
  /** Model versions that do not load. A policy skips them, unless that leaves it none. */
  without?: readonly { name: string; version?: number }[];
  /** A file that this machine lacks is a notice and not a failure, and the rest is checked without it. */
  draft?: boolean;
}

export interface TensorMetadata {
  name: string;
  type: ElementType;
  /** As clients see it, with -1 for any length or a range. Absent when not even the rank is known. */
  shape?: number[];
  layout: string;
}

export interface InputMetadata extends TensorMetadata {
  /** The native config's input for each form. Only one that can be an image has the last two. */
  keys: { tensor: string; image?: string; images?: string };
}

export interface Identity {
  name: string;
  kind: 'model' | 'pipeline' | 'graph';
  version: number;
}

/** One version of a model, or a pipeline. The config's outputs have OVMS's names. */
export interface Servable extends Identity {
  config: Config;
  /** Both are sorted by name, as in OVMS. */
  inputs: InputMetadata[];
  outputs: TensorMetadata[];
}

/** With no `version`, no version of the model could be found. */
export interface Unavailable extends Omit<Identity, 'version'> {
  version?: number;
  error: InferloomError;
}

export interface Translation {
  /** Models first, each from its lowest version to its highest. */
  servables: Servable[];
  unavailable: Unavailable[];
  notices: Notice[];
  /** The `monitoring` block, which only a server has a use for. */
  metrics?: Metrics;
}
