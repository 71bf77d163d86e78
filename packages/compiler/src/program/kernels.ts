// The kernels of a program. A layer is a kernel from feature maps to a feature map. A back end may add its own facts
// to each map, and so the types take the map's type.

import type { Call } from '@inferloom/graph/ops/operator';
import { type Buffer, type FeatureMap, type Pads, rootsOf, type Size, type TensorBuffer, type Window } from './buffers';
import type { Filters } from './filters';
import type { MapView } from './views';

/** Rounds to a whole number of steps of `scale`, from `least` to `most`. `zero` is the uint8 that stands for 0. */
export interface Rounding {
  kind: 'round';
  scale: number;
  zero: number;
  least: number;
  most: number;
}

export type Curve = 'sigmoid' | 'tanh' | 'erf' | 'exp' | 'softplus' | 'sqrt' | 'abs' | 'reciprocal';
/** They all commute. */
export type Combination = 'add' | 'mul' | 'min' | 'max';

/** Element-wise work, which a layer applies to its results before it stores them. */
export type Operation =
  | { kind: 'affine'; scale: Float32Array; shift: Float32Array }
  | { kind: 'clip'; least: number; most: number }
  | { kind: 'prelu'; slopes: Float32Array }
  | { kind: 'curve'; curve: Curve }
  /** With the layer's `other`. */
  | { kind: 'combine'; by: Combination }
  /** Combines two functions of the same element, as SiLU and GELU do. */
  | { kind: 'fork'; by: Combination; left: Operation[]; right: Operation[] }
  | Rounding;

/** An operand's batch may be 1 where the output's is more. */
interface LayerBase<Map> {
  input: Map;
  output: Map;
  /** The second operand of the epilogue, of the output's size unless the layer broadcasts. */
  other?: Map;
  /** Any further operands. */
  rest?: Map[];
  epilogue: Operation[];
}

/** Copies a root, or the image that it stands for, to a channels-last map. */
export interface ImportLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'import';
}

/** (filters ∗ input) × scale + bias. A dense layer on tokens or rows has a window of one pixel. */
export interface ConvLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'conv' | 'depthwise';
  window: Window;
  groups: number;
  filters: Filters;
  scale: Float32Array;
  bias: Float32Array;
}

/** With no window, over the whole map. */
export interface PoolLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'pool';
  reduce: 'max' | 'mean';
  window?: Window;
  countsPadding?: boolean;
}

/** Joins channels of the input and of `rest`, then zeros. It repeats each pixel `factor` times, and pads or crops. */
export interface CopyLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'copy';
  /** The channels that it takes from each of those maps. */
  picks: number[][];
  factor: Size;
  pads: Pads;
  /** Each repeat of a pixel takes the next run of channels, as in DepthToSpace. */
  spreads?: boolean;
  /** Its input or `other` may have a length of 1, which is repeated to the output's. It then does nothing else. */
  isBroadcast?: boolean;
}

/** It has one of `size`, `scales` and `target`. */
export interface ResizeLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'resize';
  size?: Size;
  scales?: Size;
  /** A root that has the output's shape. Its elements are not read. */
  target?: FeatureMap;
  grid: 'half_pixel' | 'pytorch_half_pixel' | 'align_corners' | 'asymmetric' | 'tf_half_pixel_for_nn';
  /** Linear, or how the nearest pixel is chosen. */
  sampling: 'linear' | 'floor' | 'ceil' | 'round_prefer_floor' | 'round_prefer_ceil';
}

/** The pixels of the input and then of `rest`, as one column. Each holds `counts` of the output's pixels. */
export interface SequenceLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'sequence';
  rest: Map[];
  counts: number[];
}

/** Over each run of `length` channels. `layer` subtracts their mean, and then divides as `rms` does. */
export interface NormaliseLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'normalise';
  method: 'layer' | 'rms' | 'softmax';
  length: number;
  epsilon: number;
}

/** Rounds to 256 levels that span the whole batch's values, as DynamicQuantizeLinear does. */
export interface QuantiseLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'quantise';
}

/** Where each head's channels lie in a pixel. */
export interface Heads {
  offset: number;
  stride: number;
  depth: number;
}

/**
 * softmax(queries × keysᵀ × scale + mask) × values, for each head, with a token in each pixel. `rest` is the keys, the
 * values and any mask, which is a root of [batch or 1, heads or 1, queries or 1, keys].
 */
export interface AttentionLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'attention';
  rest: Map[];
  count: number;
  heads: [queries: Heads, keys: Heads, values: Heads];
  scale: number;
  /** A query whose softmax is NaN, since all its keys are masked, gets zeros. */
  zerosNaN?: boolean;
  /** Where the mask is `FILL` or less, it takes the score's place, and is not added to it. */
  fills?: boolean;
}

export const FILL = -1e9;

/** For each head, the input's tokens × a matrix, whose rows are the tokens of `rest`, or if it is transposed its columns. */
export interface ProductLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'product';
  rest: Map[];
  count: number;
  heads: [rows: Heads, matrix: Heads];
  isTransposed: boolean;
}

export type Layer<Map = FeatureMap> =
  | ImportLayer<Map>
  | ConvLayer<Map>
  | PoolLayer<Map>
  | CopyLayer<Map>
  | ResizeLayer<Map>
  | SequenceLayer<Map>
  | NormaliseLayer<Map>
  | QuantiseLayer<Map>
  | AttentionLayer<Map>
  | ProductLayer<Map>;

/** Presents a map as a tensor. */
export interface ExportKernel<Map = FeatureMap> {
  kind: 'export';
  input: Map;
  view: MapView;
  output: TensorBuffer;
  /** Only the tensor's shape is read, so the map need not be computed. */
  isShapeOnly?: boolean;
}

/** One output of a node that has no compiled kernel. */
export interface ReferenceKernel {
  kind: 'reference';
  op: string;
  call: Call;
  inputs: (TensorBuffer | undefined)[];
  output: TensorBuffer;
}

export type Kernel<Map = FeatureMap> = Layer<Map> | ExportKernel<Map> | ReferenceKernel;

export const isLayer = <Map>(kernel: Kernel<Map>): kernel is Layer<Map> => 'epilogue' in kernel;
export const broadcasts = (layer: Layer): boolean => layer.kind === 'copy' && layer.isBroadcast === true;
export const hasHeads = <Map>(layer: Kernel<Map>): layer is AttentionLayer<Map> | ProductLayer<Map> => 'heads' in layer;
export const filled = (length: number, value: number): Float32Array => new Float32Array(length).fill(value);

export function readsOf<Map>({ input, other, rest = [] }: Pick<Layer<Map>, 'input' | 'other' | 'rest'>): Map[] {
  return [input, ...(other ? [other] : []), ...rest];
}

/** The buffers that must be written before a kernel runs. */
export function operandsOf(kernel: Kernel): Buffer[] {
  if (kernel.kind === 'reference') return kernel.inputs.filter((input) => input !== undefined);
  const maps = kernel.kind !== 'export' ? readsOf(kernel) : kernel.isShapeOnly ? rootsOf(kernel.input) : [kernel.input];
  if (kernel.kind === 'resize' && kernel.target) maps.push(kernel.target);
  return maps.map((map) => map.tensor ?? map);
}

/** The maps whose elements leave their segment. */
export const exportedBy = <Map>(kernels: Kernel<Map>[]): Map[] => [
  ...new Set(kernels.flatMap((kernel) => (kernel.kind === 'export' && !kernel.isShapeOnly ? [kernel.input] : []))),
];

/** How often each map is read: by layers, and once more if it is a result. */
export function countReads<Key>(layers: Layer<Key>[], results: Key[]): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const map of [...layers.flatMap(readsOf), ...results]) counts.set(map, (counts.get(map) ?? 0) + 1);
  return counts;
}
