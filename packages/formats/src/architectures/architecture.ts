import type { ReadOptions } from '@inferloom/core';
import type { ReadModel } from '../format';
import type { ConfigFiles } from '../metadata/config-files';
import type { Network } from './blocks/network';

/** A checkpoint before its weights are fetched. */
export interface Checkpoint {
  files: ConfigFiles;
  /** The content of config.json. */
  config: Record<string, unknown>;
  /** transformers' `model_type`, or timm's `architecture`. */
  type: string;
  /** The class that transformers saved, such as `BertForSequenceClassification`. */
  savedAs?: string;
  embed: ReadOptions['embed'];
}

/** What a family makes of a checkpoint's configs. */
export interface Architecture {
  /** Turns each name that its library has given a weight into the one that `build` takes. */
  renames?: [pattern: RegExp, replacement: string][];
  /** The weights, after renaming, that may be left over. */
  unused?: RegExp;
  /** Where a file holds several networks: the one to read, and the stored names of the others' weights. */
  tower?: { name: string; others: RegExp };
  build(network: Network): Usage | Promise<Usage>;
}

export type Usage = Pick<ReadModel, 'labels' | 'preprocessing' | 'postprocessing'>;

/** Reads a checkpoint's configs, and refuses any setting that it does not build. */
export type Family = (checkpoint: Checkpoint) => Promise<Architecture>;
