import type { Fingerprint, ModelInfo, Signature } from '@inferloom/core';
import type { SourceInfo } from './source';

/** What a page posts to `offload`, as JSON: the parts that it may send. */
export interface Offer {
  /** The config's name, which decides between pipelines that have the same part. */
  pipeline?: string;
  parts: OfferedPart[];
}

export interface OfferedPart extends Signature {
  step: string;
  /** For each of `models`, as much of its fingerprint's hashes as the page knows. */
  hashes: string[][];
  /** For each of `models`, the settings that it is read with. */
  readings?: unknown[];
}

/** The server's answer for each part, in order. */
export interface Acceptance {
  /** The part's items are posted to `offload/ID`. It changes when the part or one of its models does. */
  id: string;
  models: (ModelInfo & { fingerprint: Fingerprint; source?: SourceInfo })[];
}
