import type { Fields } from '../values/kinds';

/** A path, a URL, `hf:OWNER/REPO[@REVISION][/FILE]`, or the file's bytes. */
export type ModelSource = string | URL | Uint8Array | ArrayBuffer | Blob;

/** The part of a TensorFlow or SameDiff graph to run. */
export interface GraphChoice {
  /** The tensors that become its inputs, in order, as `node`, `node:1` or a signature's names. */
  feeds?: string[];
  /** Those that become its outputs. */
  fetches?: string[];
  /** The tags of one graph in a SavedModel. The default is `serve`. For a `.task` bundle, a model's name. */
  tags?: string[];
  /** The default is `serving_default`. */
  signature?: string;
}

export interface ModelConfig {
  source: ModelSource;
  /** Of the file that `source` names, in hexadecimal. */
  sha256?: string;
  /** Class names: a list, or the path, URL or `hf:` name of a text or JSON file. */
  labels?: string | string[];
  /** For a quantised copy: the SHA-256 of the original, whose embedding space it then shares. */
  quantisedFrom?: string;
  /** `false` keeps items apart, for a model whose free first dimension is not a batch. */
  batch?: boolean;
  /** Reshapes inputs, by name or `*` for all. `null` takes any size, and a short list sets the first dimensions. */
  shapes?: Record<string, (number | null)[]>;
  graph?: GraphChoice;
  /** What to do with the normaliser in a DL4J zip. The default is `apply`; `notice` skips it and says so. */
  normaliser?: 'apply' | 'skip' | 'notice';
  /** The release of DL4J 1.0.0 that saved a zip, for the few layers whose weights cannot be read without it. */
  savedWith?: 'beta2' | 'beta3' | 'beta7' | 'M1';
  /** Makes a checkpoint give embeddings of images or of texts: it picks that tower, and leaves out any classifier. */
  embed?: 'image' | 'text';
  /** The backend `auto` takes a GPU where there is one. With this, a notice tells when the model ends up on the CPU. */
  prefer?: 'gpu';
  /** Files that a model given as bytes refers to, by name. */
  files?: Record<string, Uint8Array | ArrayBuffer | Blob>;
}

export interface Comparisons {
  equals?: string | number | boolean;
  above?: number;
  atLeast?: number;
  below?: number;
  atMost?: number;
}

/** A reference that must be truthy (a list: not empty), or tests that must all hold. */
export type Condition<Reference = string> =
  | Reference
  | (Comparisons & {
      value?: Reference;
      not?: Condition<Reference>;
      all?: Condition<Reference>[];
      any?: Condition<Reference>[];
    });

export type RunOn = 'local' | 'server' | 'auto';

/** A step (`use`) or a group of them (`steps`). */
export interface NodeConfig {
  use?: string;
  with?: Record<string, unknown>;
  in?: Record<string, string>;
  steps?: Record<string, NodeConfig>;
  forEach?: string;
  as?: string;
  gather?: 'list' | 'stack';
  outputs?: Record<string, string>;
  when?: Condition;
  defer?: string;
  runOn?: RunOn;
}

export interface Config {
  $schema?: string;
  name?: string;
  /** Modules with the user's own steps, for Node and the CLI. */
  modules?: string[];
  inputs: Fields;
  models?: Record<string, ModelSource | ModelConfig>;
  steps: Record<string, NodeConfig>;
  outputs: Record<string, string>;
}

export type KeyPath = readonly (string | number)[];

/** A config that is yet to be checked, with a way back to the lines of its file. */
export interface ConfigDocument {
  value: unknown;
  file?: string;
  positionOf?(path: KeyPath): { line: number; column: number } | undefined;
}
