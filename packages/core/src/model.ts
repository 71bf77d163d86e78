import type { GraphChoice, ModelConfig } from './config/types';
import type { Tensor, TensorSpec } from './values/tensor';

export interface Port extends TensorSpec {
  name: string;
  /** Other names of the same tensor. */
  aliases?: string[];
  /** What its dimensions stand for, such as `NCHW`, where the file says. */
  layout?: string;
}

export type Tensors = Record<string, Tensor>;

/** How a model's publisher says that its pictures are prepared, in the terms of `image.toTensor`. */
export interface Preprocessing {
  size?: [width: number, height: number];
  resize: 'stretch' | 'contain' | 'cover';
  pad?: number;
  cropFraction?: number;
  /** Where a crop that would start on half a pixel goes, on which the libraries differ. */
  cropRounding?: 'down' | 'even';
  filter: 'nearest' | 'bilinear' | 'triangle' | 'bicubic';
  mean: number[];
  scale: number[];
}

/** @internal How a YOLO export lays out its boxes. */
export interface YoloOutput {
  format?: 'v5' | 'v8' | 'nms';
  /** How many numbers follow a box's class: its mask's coefficients, or its keypoints. */
  extras?: number;
  /** What the export is for, if that is not read as boxes. */
  unsupported?: string;
}

/** @internal What a model says of how its outputs are read. */
export interface Postprocessing {
  /** What is left to apply to a classifier's output to make probabilities of it. Set if a step needs it. */
  activation?: 'none' | 'softmax' | 'sigmoid' | 'unknown';
  yolo?: YoloOutput;
}

export interface ModelInfo {
  /** Its name in the config. */
  name: string;
  inputs: Port[];
  outputs: Port[];
  /** Of its file, such as `ONNX` or `DL4J`. */
  format?: string;
  /** Class names, by index. */
  labels?: string[];
  preprocessing?: Preprocessing;
  /** @internal */
  postprocessing?: Postprocessing;
  /** @internal The same wherever its weights are: their SHA-256, or the name of a known network. Set if a step needs it. */
  identity?: string;
  /** @internal Its graph normalises pixels of 0 to 255 by itself. Set if a step needs `identity` or `preprocessing`. */
  takesRawPixels?: boolean;
  /** @internal Set when a page and a server must agree on it. */
  fingerprint?: Fingerprint;
  /** Set for a step that asks for the file itself. */
  file?: Pick<ModelFiles, 'address' | 'bytes'>;
}

export interface Fingerprint {
  /** The SHA-256 of the main file, then those of the others, sorted. */
  hashes: string[];
  /** The size of them all. */
  bytes: number;
}

/**
 * Says that only some rows of a detector's outputs matter: those where the product of the `factors`
 * reaches `least`. An engine on the GPU then leaves the others there, and gives zeros for them.
 */
export interface RowFilter {
  /** Each is [1, rows, width], with the same rows. */
  outputs: string[];
  factors: string[];
  least: number;
}

/** A model as a step sees it. */
export interface Model extends ModelInfo {
  /** Gives the named outputs, or all. Calls from the items of a `forEach` are batched where the model allows. */
  run(inputs: Tensors, outputs?: readonly string[]): Promise<Tensors>;
  /** @internal */
  run(inputs: Tensors, outputs?: readonly string[], filters?: RowFilter[]): Promise<Tensors>;
}

/** @internal */
export type ValueRange = [least: number, most: number];

/** What a step asks of a model before it is loaded. */
export interface ModelNeeds {
  /** @internal The step feeds pictures of any height and width, whatever size the file declares. A name limits this to models with that output. */
  anySize?: boolean | string;
  /** @internal */
  identity?: boolean;
  /** @internal By a file's SHA-256, the ranges of its values. The layers that read those may then run in integers. */
  ranges?: Record<string, Record<string, ValueRange>>;
  /** @internal The step gives row filters. */
  filtered?: boolean;
  /** The step reads the model's ports, labels or preprocessing, and never runs it. A server can then supply those. */
  infoOnly?: boolean;
  /** The step uses the model's labels, so the files beside a model that has none are asked for them. */
  labels?: boolean;
  /** The same for its preprocessing. */
  preprocessing?: boolean;
  /** @internal The step uses `postprocessing.activation`. */
  activation?: boolean;
  /** It is no model but a file that the step reads as it loads, such as a vocabulary. */
  file?: boolean;
  /** @internal The config's `shapes`. */
  shapes?: Record<string, (number | null)[]>;
  /** @internal The config's `graph`. */
  graph?: GraphChoice;
  /** @internal The config's `normaliser`. */
  normaliser?: ModelConfig['normaliser'];
  /** @internal The config's `savedWith`. */
  savedWith?: ModelConfig['savedWith'];
}

/** A model's main file, and a way to the files beside it. */
export interface ModelFiles {
  /** Where the main file came from, for messages. */
  address: string;
  /** The main file's name. */
  name?: string;
  bytes: Uint8Array;
  beside(name: string): Promise<Uint8Array>;
  /** @internal Reads a file that may be something else's, and so does not count it among the model's. */
  peek?(name: string): Promise<Uint8Array>;
  /** @internal Such a file has told how to use the model, so copies of the model need it. */
  addSidecar?(name: string, bytes: Uint8Array): void;
}
