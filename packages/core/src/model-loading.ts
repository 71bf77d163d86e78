// For loading a model. Steps see none of this.
import type { ModelConfig } from './config/types';
import type { ModelFiles, ModelNeeds } from './model';

type FormatSettings = Pick<ModelConfig, 'shapes' | 'graph' | 'normaliser' | 'savedWith' | 'embed'>;

/** The settings in a model's config that tell its format how to read the file. */
export function formatSettingsOf({ shapes, graph, normaliser, savedWith, embed }: ModelConfig): FormatSettings {
  return { shapes, graph, normaliser, savedWith, embed };
}

/** What a format is told: the steps' needs, and the config's settings for the model. */
export interface ReadOptions extends ModelNeeds, FormatSettings {}

/** A model's files, with a way to look for metadata beside them. */
export interface SidecarFiles extends ModelFiles {
  /** Reads a file that may belong to something else, and so does not count it among the model's. */
  peek?(name: string): Promise<Uint8Array>;
  /** Records that such a file says how to use the model, so copies of the model need it. */
  addSidecar?(name: string, bytes: Uint8Array): void;
}

/** The part of a large file that a model needs, which can be downloaded as a file of its own. */
export interface FilePart {
  /** Such as `image`. */
  name: string;
  /** Gives the new file's first bytes, and the ranges of the old one that follow them. Without those, all is needed. */
  layOut(
    read: (start: number, length: number) => Promise<Uint8Array>,
  ): Promise<{ head: Uint8Array; ranges: { start: number; length: number }[] } | undefined>;
}

export interface Fingerprint {
  /** The SHA-256 of the main file, then those of the others, sorted. */
  hashes: string[];
  /** The size of them all. */
  bytes: number;
}
