import type { Tensor, TensorSpec } from './values/tensor';

export interface Port extends TensorSpec {
  name: string;
  /** Other names of the same tensor. */
  aliases?: string[];
  /** What its dimensions stand for, such as `NCHW`, where the file says. */
  layout?: string;
}

export type Tensors = Record<string, Tensor>;

/** How a model's publisher says that its images are prepared, in the terms of `image.toTensor`. */
export interface Preprocessing {
  size?: [width: number, height: number];
  /** In place of a size: the image keeps its proportions, with its shorter side at `shortest` unless the longer would pass `longest`. */
  edges?: { shortest: number; longest?: number };
  resize: 'stretch' | 'contain' | 'cover';
  pad?: number;
  cropFraction?: number;
  /** Where a crop that would start on half a pixel goes, on which the libraries differ. */
  cropRounding?: 'down' | 'even';
  filter: 'nearest' | 'bilinear' | 'triangle' | 'bicubic';
  mean: number[];
  scale: number[];
}

/** How a YOLO export lays out its boxes. */
export interface YoloOutput {
  format?: 'v5' | 'v8' | 'nms';
  /** How many numbers follow a box's class: its mask's coefficients, or its keypoints. */
  extras?: number;
  /** Its coordinates run from 0 to 1, and are not pixels. */
  normalised?: boolean;
  /** What the export is for, if that is not read as boxes. */
  unsupported?: string;
}

/** A point of a mesh by which its pose is found: where it is on the standard shape, and how much it counts. */
export interface PoseAnchor {
  index: number;
  position: [x: number, y: number, z: number];
  weight: number;
}

/** What a model says of how its outputs are read. */
export interface Postprocessing {
  /** What is left to apply to a classifier's output to make probabilities of it. Set if a step needs it. */
  activation?: 'none' | 'softmax' | 'sigmoid' | 'unknown';
  yolo?: YoloOutput;
  poseAnchors?: PoseAnchor[];
  /** For a TFLite detector whose outputs became `boxes` (top, left, bottom, right, from 0 to 1) and each class's `scores`. */
  ssd?: { minScore?: number; maxOverlap: number; acrossClasses: boolean; limit?: number };
  /** For an image-text model: a pair's logit is `scale` times the cosine of its embeddings, plus `bias`. */
  similarity?: { scale: number; bias: number; activation: 'softmax' | 'sigmoid' };
}

export type Pooling = 'cls' | 'max' | 'mean' | 'mean-sqrt-length';

/** How a model's publisher says that its texts are prepared. */
export interface TextSettings {
  /**
   * The text of the tokeniser's files, by name: `tokenizer.json`, or else `vocab.txt`, or else `vocab.json` and
   * `merges.txt`; and `tokenizer_config.json`, `special_tokens_map.json` and `added_tokens.json` where they count.
   */
  tokeniser: Record<string, string>;
  /** The most tokens that a text keeps, with the special ones. */
  maxLength?: number;
  /** The most tokens that a checkpoint's encoder can take. */
  positions?: number;
  /** The model was trained on texts that are all padded to `maxLength`. */
  padding?: 'max';
  /** Texts are put in lower case before they reach the tokeniser. */
  lowerCase?: boolean;
  /** How the tokens' vectors become one, for a model whose graph does not do that. Several are joined in order. */
  pooling?: Pooling[];
  /** What goes before a text, by the name of its use, such as `query`. */
  prompts?: Record<string, string>;
  /** The name of the prompt that applies when none is chosen. */
  defaultPrompt?: string;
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
  postprocessing?: Postprocessing;
  /** Set if a step needs `text`. */
  text?: TextSettings;
  /** The SHA-256 of its weights, or the name of a known network. Set if a step needs `identity`. */
  identity?: string;
  /** Its graph normalises pixels of 0 to 255 by itself. Set if a step needs `identity` or `preprocessing`. */
  takesRawPixels?: boolean;
  /** Set for a step that asks for the file itself. */
  file?: Pick<ModelFiles, 'address' | 'bytes'>;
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
  /** The same, where only some rows of the outputs matter. The step must declare that it needs `filtered`. */
  run(inputs: Tensors, outputs?: readonly string[], filters?: RowFilter[]): Promise<Tensors>;
}

export type ValueRange = [least: number, most: number];

/** What a step asks of a model before it is loaded. */
export interface ModelNeeds {
  /**
   * The step feeds images of any height and width, whatever size the file declares. A name limits this to models that
   * have an output of that name.
   */
  anySize?: boolean | string;
  /** The step uses the model's `identity`, which may take hashing its files. */
  identity?: boolean;
  /** For a file's SHA-256, the ranges of values in its graph, by name. The layers that read those may then run in integers. */
  ranges?: Record<string, Record<string, ValueRange>>;
  /** The step passes row filters to `run`. */
  filtered?: boolean;
  /** The step reads the model's ports, labels or preprocessing, and never runs it. A server can then supply those. */
  infoOnly?: boolean;
  /** The step uses the model's labels, so the files beside a model that has none are asked for them. */
  labels?: boolean;
  /** The same for its preprocessing. */
  preprocessing?: boolean;
  /** The step uses `postprocessing.activation`. */
  activation?: boolean;
  /** The step reads boxes, so a TFLite detector gives real numbers, and decodes its own anchors. */
  boxes?: boolean;
  /** The step uses `text`, so the tokeniser's files are fetched. */
  text?: boolean;
  /** The default for the model's setting of that name. */
  embed?: 'image' | 'text';
  /** The step takes a MediaPipe bundle of this task as one model. */
  task?: 'face-landmarker';
  /** It is no model but a file that the step reads as it loads, such as a vocabulary. */
  file?: boolean;
}

/** A model's main file, and a way to the files beside it. */
export interface ModelFiles {
  /** Where the main file came from, for messages. */
  address: string;
  /** The main file's name. */
  name?: string;
  bytes: Uint8Array;
  beside(name: string): Promise<Uint8Array>;
}
